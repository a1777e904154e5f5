import java.net.InetSocketAddress;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.apache.iceberg.jdbc.JdbcCatalog;
import org.apache.iceberg.rest.RESTCatalogAdapter;
import org.apache.iceberg.rest.RESTCatalogServlet;
import org.eclipse.jetty.ee10.servlet.ServletContextHandler;
import org.eclipse.jetty.ee10.servlet.ServletHolder;
import org.eclipse.jetty.server.Server;

/**
 * Usage: RestServer FOLDER. Serves Iceberg's own REST servlet and prints its address. Iceberg's launcher for it would
 * listen on every interface; this one keeps to loopback.
 */
public class RestServer {
    public static void main(String[] arguments) throws Exception {
        var catalog = new JdbcCatalog();
        catalog.setConf(new Configuration());
        catalog.initialize("test", Map.of(
                "warehouse", arguments[0],
                "uri", "jdbc:sqlite:" + arguments[0] + "/catalog.db",
                "jdbc.schema-version", "V1"));
        var handler = new ServletContextHandler();
        handler.addServlet(new ServletHolder(new RESTCatalogServlet(new RESTCatalogAdapter(catalog))), "/*");
        var server = new Server(new InetSocketAddress("127.0.0.1", 0));
        server.setHandler(handler);
        server.start();
        System.out.println("http://127.0.0.1:" + server.getURI().getPort());
        server.join();
    }
}
