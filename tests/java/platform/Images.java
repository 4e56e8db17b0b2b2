// flags: -Djava.awt.headless=true
// The native drawing loops are the subject, and the stress modes would only spend their time in start-up.
// modes: default int
import java.awt.Color;
import java.awt.GradientPaint;
import java.awt.Graphics2D;
import java.awt.RenderingHints;
import java.awt.image.BufferedImage;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.util.Arrays;
import java.util.List;
import javax.imageio.ImageIO;

/** Headless drawing and the image codecs, whose native code holds arrays and calls back into Java. */
public class Images {
    static int digest(BufferedImage image) { return Arrays.hashCode(image.getRGB(0, 0, 64, 64, null, 0, 64)); }

    public static void main(String[] args) throws Exception {
        BufferedImage image = new BufferedImage(64, 64, BufferedImage.TYPE_INT_RGB);
        Graphics2D graphics = image.createGraphics();
        graphics.setRenderingHint(RenderingHints.KEY_ANTIALIASING, RenderingHints.VALUE_ANTIALIAS_ON);
        graphics.setPaint(new GradientPaint(0, 0, Color.RED, 64, 64, Color.BLUE));
        graphics.fillOval(4, 4, 50, 40);
        graphics.rotate(0.3);
        graphics.drawImage(image, 20, 20, 30, 30, null);
        System.out.println(digest(image));
        for (String format : List.of("png", "jpeg", "gif", "bmp")) {
            ByteArrayOutputStream bytes = new ByteArrayOutputStream();
            ImageIO.write(image, format, bytes);
            System.out.println(format + " " + digest(ImageIO.read(new ByteArrayInputStream(bytes.toByteArray()))));
        }
    }
}
