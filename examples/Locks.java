/** The four states of a lock, in an object's header. Run with -XX:+UseBiasedLocking. */
public class Locks {
    static class Account {
        int balance;
    }

    static void deposit(Account account) {
        synchronized (account) {
            account.balance++;
        }
    }

    public static void main(String[] args) throws InterruptedException {
        Account account = new Account(); // Unlocked.
        deposit(account); // Biased towards this thread, even afterwards.

        account.hashCode(); // The hash needs the bits that name the bias's owner.
        deposit(account); // Thin, while it is held.

        Thread rival = new Thread(() -> deposit(account), "rival");
        synchronized (account) {
            rival.start();
            while (rival.getState() != Thread.State.BLOCKED) Thread.sleep(10);
            account.balance++; // Inflated, since the rival is queued for it.
        }
        rival.join();
        System.out.println(account.balance);
    }
}
