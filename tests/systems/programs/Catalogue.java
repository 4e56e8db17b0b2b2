import jakarta.servlet.annotation.WebServlet;
import jakarta.servlet.http.*;
import java.io.IOException;
import java.math.BigDecimal;
import java.util.stream.*;

/** Renders a list of items as JSON. */
@WebServlet("/items")
public class Catalogue extends HttpServlet {
    /** So that a version that is never unloaded shows in the server's memory. */
    static final byte[] BALLAST = new byte[2 << 20];

    record Item(int id, String name, BigDecimal price) {
        String json() { return "{\"id\":" + id + ",\"name\":\"" + name + "\",\"price\":\"" + price + "\"}"; }
    }

    @Override
    public void init() { java.util.Arrays.fill(BALLAST, (byte) 1); }

    @Override
    protected void doGet(HttpServletRequest request, HttpServletResponse response) throws IOException {
        response.setContentType("application/json");
        response.getWriter().print(IntStream.range(0, Integer.parseInt(request.getParameter("count")))
                .mapToObj(id -> new Item(id, "item " + Integer.toHexString(id * id), BigDecimal.valueOf(id * 37L, 2)))
                .map(Item::json)
                .collect(Collectors.joining(",", "[", "]")));
    }
}
