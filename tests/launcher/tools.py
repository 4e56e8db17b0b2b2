"""The JDK's own tools and optional modules give what they give on HotSpot."""

import shutil

from harness.processes import run
from harness.sessions import Session, expect

_TLS = """
import java.net.InetAddress; import java.security.KeyStore; import javax.net.ssl.*;
public class Tls { public static void main(String[] arguments) throws Exception {
    var store = KeyStore.getInstance(new java.io.File("keys"), "secret".toCharArray());
    var keys = KeyManagerFactory.getInstance("PKIX"); keys.init(store, "secret".toCharArray());
    var trust = TrustManagerFactory.getInstance("PKIX"); trust.init(store);
    var context = SSLContext.getInstance("TLS"); context.init(keys.getKeyManagers(), trust.getTrustManagers(), null);
    var loopback = InetAddress.getByAddress("peer", new byte[] {127, 0, 0, 1});
    var server = context.getServerSocketFactory().createServerSocket(0, 1, loopback);
    for (String protocol : new String[] {"TLSv1.2", "TLSv1.3"}) {
        new Thread(() -> { try (var peer = server.accept()) { peer.getOutputStream().write(new byte[50000]); }
                           catch (Exception failure) { throw new AssertionError(failure); } }).start();
        try (var client = (SSLSocket) context.getSocketFactory().createSocket(loopback, server.getLocalPort())) {
            client.setEnabledProtocols(new String[] {protocol});
            System.out.println(client.getInputStream().readAllBytes().length + " " + client.getSession().getCipherSuite());
        } } } }
"""

_VECTORS = """
import jdk.incubator.vector.*;
public class Vectors { public static void main(String[] arguments) {
    var species = IntVector.SPECIES_PREFERRED;
    int[] values = java.util.stream.IntStream.range(0, 1000).toArray();
    int sum = 0;
    for (int index = 0; index < values.length; index += species.length()) {
        var vector = IntVector.fromArray(species, values, index, species.indexInRange(index, values.length));
        sum += vector.mul(vector).reduceLanes(VectorOperators.ADD);
    }
    System.out.println(sum + " " + FloatVector.broadcast(FloatVector.SPECIES_128, 4).sqrt()); } }
"""

_FOREIGN = """
import java.lang.invoke.MethodType; import jdk.incubator.foreign.*;
public class Foreign { public static void main(String[] arguments) throws Throwable {
    for (var scope : new ResourceScope[] {ResourceScope.newConfinedScope(), ResourceScope.newSharedScope()}) {
        var segment = MemorySegment.allocateNative(16, scope);
        MemoryAccess.setLongAtIndex(segment, 1, 42);
        System.out.println(MemoryAccess.getByteAtOffset(segment, 8));
        scope.close();
        try { MemoryAccess.getByte(segment); } catch (IllegalStateException closed) { System.out.println(closed); }
    }
    if (arguments.length == 0) return;
    System.out.println((int) CLinker.getInstance().downcallHandle(CLinker.systemLookup().lookup("abs").get(),
        MethodType.methodType(int.class, int.class), FunctionDescriptor.of(CLinker.C_INT, CLinker.C_INT)).invoke(-3)); } }
"""


def test_jshell(session: Session) -> None:
    session.write("script", "int f() { return 1; }\nrecord R(int x) {}\nSystem.out.println(new R(f()))\n/exit 4\n")
    home = f"-J-Djava.util.prefs.userRoot={session.directory}"
    expect(session.run("jshell", home, "--execution", "local", "script"), 4, "R[x=1]\n")


def test_javadoc_and_jdeps(session: Session) -> None:
    session.write("p/A.java", "package p; /** About {@link String}. */ public class A { java.sql.Date date; }")
    arguments = ("-quiet", "-notimestamp", "-Xdoclint:none", "p/A.java", "-d")
    session.hotspot("javadoc", *arguments, "expected")
    session.run("javadoc", *arguments, "actual").require_success()
    pages = [(session.directory / folder / "p/A.html").read_text("utf-8") for folder in ("expected", "actual")]
    assert pages[0] == pages[1]
    session.hotspot("javac", "-d", "classes", "p/A.java")
    expect(session.same("jdeps", "-verbose", "classes"), 0, "java.sql")


def test_keytool_and_tls(session: Session) -> None:
    store = ("-keystore", "keys", "-storepass", "secret")
    session.run("keytool", "-genkeypair", "-keyalg", "EC", "-dname", "CN=peer", *store).require_success()
    session.write("Tls.java", _TLS)
    session.hotspot("javac", "Tls.java")
    expect(session.same("java", "Tls"), 0, "50000 TLS_AES_256_GCM_SHA384")


def test_vectors(session: Session) -> None:
    session.write("Vectors.java", _VECTORS)
    session.hotspot("javac", "--add-modules=jdk.incubator.vector", "Vectors.java")
    expect(session.same("java", "--add-modules=jdk.incubator.vector", "Vectors"), 0, "332833500")


def test_foreign(session: Session) -> None:
    session.write("Foreign.java", _FOREIGN)
    module = "--add-modules=jdk.incubator.foreign"
    session.hotspot("javac", module, "Foreign.java")
    expect(session.same("java", module, "Foreign"), 0, "42")
    linking = session.run("java", module, "--enable-native-access=ALL-UNNAMED", "Foreign", "call")
    expect(linking, 1, stderr="Dewar does not implement jdk.incubator.foreign.CLinker")


def test_compressed_image(session: Session) -> None:
    """A linked image runs on Dewar once it has Dewar's library, even if its classes are compressed."""
    session.hotspot("jlink", "--add-modules=java.base", "--compress=2", "--output=image")
    image = session.directory / "image"
    shutil.copy(session.jdk.home / "lib/server/libjvm.so", image / "lib/server")
    expect(run([str(image / "bin/java"), "-version"], session.directory, session.jdk.environment), 0, stderr="Dewar")
