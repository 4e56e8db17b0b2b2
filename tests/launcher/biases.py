"""What biased locking costs other threads, as its log shows."""

from harness.processes import Failure
from harness.sessions import Session, expect


def test_revocation(session: Session) -> None:
    """Another thread takes 1000 new objects, one by one, from their first owner."""
    session.write(
        "Relay.java",
        """public class Relay {
            public static void main(String[] arguments) throws Exception {
                var taker = java.util.concurrent.Executors.newSingleThreadExecutor();
                for (int i = 0; i < 1000; i++) {
                    Relay baton = new Relay();
                    synchronized (baton) {}
                    taker.submit(() -> { synchronized (baton) {} }).get();
                }
                taker.shutdown();
            }
        }""",
    )
    session.hotspot("javac", "Relay.java")
    logs = "-Xlog:monitorinflation=debug,safepoint"
    outcome = session.run("java", "-XX:+UseBiasedLocking", "-Xint", "-Xmn64m", logs, "Relay")
    expect(outcome, 0, stdout="of Relay by a handshake; the class is no longer biased")
    if outcome.stdout.count("bias of Relay") != 20 or "Reaching safepoint" in outcome.stdout:
        raise Failure(f"expected 20 handshakes and no pause\n{outcome.describe()}")
