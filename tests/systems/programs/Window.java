import java.awt.*;
import java.awt.event.*;
import java.util.concurrent.*;
import javax.swing.*;

/** Opens a window, works it through the X server, and reads the result back from the screen. */
public class Window {
    static final JPanel lamp = new JPanel();
    static final JButton button = new JButton("Go");
    static final JTextField field = new JTextField(12);
    static final CompletableFuture<String> entered = new CompletableFuture<>();

    static void open() {
        lamp.setBackground(Color.RED);
        button.addActionListener(event -> lamp.setBackground(Color.GREEN));
        field.addActionListener(event -> entered.complete(field.getText()));
        var frame = new JFrame("Dewar");
        frame.add(button, BorderLayout.NORTH);
        frame.add(lamp);
        frame.add(field, BorderLayout.SOUTH);
        frame.setSize(300, 200);
        frame.setVisible(true);
    }

    static Point middleOf(Component component) {
        Point corner = component.getLocationOnScreen();
        return new Point(corner.x + component.getWidth() / 2, corner.y + component.getHeight() / 2);
    }

    static void awaitLamp(Robot robot, Color color, String name) {
        while (!robot.getPixelColor(middleOf(lamp).x, middleOf(lamp).y).equals(color)) robot.delay(20);
        System.out.println(name);
    }

    static void click(Robot robot, Component component) {
        robot.mouseMove(middleOf(component).x, middleOf(component).y);
        robot.mousePress(InputEvent.BUTTON1_DOWN_MASK);
        robot.mouseRelease(InputEvent.BUTTON1_DOWN_MASK);
    }

    public static void main(String[] arguments) throws Exception {
        SwingUtilities.invokeAndWait(Window::open);
        var robot = new Robot();
        awaitLamp(robot, Color.RED, "red");
        click(robot, button);
        awaitLamp(robot, Color.GREEN, "green");
        click(robot, field);
        while (!field.isFocusOwner()) robot.delay(20);
        for (char key : "FLASK\n".toCharArray()) {
            robot.keyPress(key);
            robot.keyRelease(key);
        }
        System.out.println(entered.get());
        // With no window left, the VM ends by itself.
        SwingUtilities.invokeAndWait(() -> SwingUtilities.getWindowAncestor(lamp).dispose());
    }
}
