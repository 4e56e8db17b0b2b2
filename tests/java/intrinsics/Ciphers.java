import java.security.spec.AlgorithmParameterSpec;
import java.util.Arrays;
import java.util.List;
import javax.crypto.Cipher;
import javax.crypto.spec.GCMParameterSpec;
import javax.crypto.spec.IvParameterSpec;
import javax.crypto.spec.SecretKeySpec;

public class Ciphers {
    public static void main(String[] arguments) throws Exception {
        for (String name : List.of("AES/ECB/PKCS5Padding", "AES/CBC/PKCS5Padding", "AES/CTR/NoPadding",
                "AES/GCM/NoPadding", "AES/CFB/NoPadding", "DESede/CBC/PKCS5Padding", "DESede/CTR/NoPadding")) {
            Digest digest = new Digest(name);
            boolean isBulk = name.startsWith("AES") && !name.contains("CFB");
            for (int round = 0; round < (isBulk ? 45 : 6); round++) {
                roundTrip(name, round, isBulk && round == 40 ? Inputs.PIECE + 999 : Inputs.below(1200), digest);
            }
            digest.print();
        }
    }

    static void roundTrip(String name, int round, int size, Digest digest) throws Exception {
        Cipher cipher = Cipher.getInstance(name);
        String algorithm = name.substring(0, name.indexOf('/'));
        SecretKeySpec key = new SecretKeySpec(Inputs.bytes(algorithm.equals("AES") ? 16 + round % 3 * 8 : 24), algorithm);
        // A counter that is about to carry, out of its low half or out of all of it.
        byte[] start = Inputs.bytes(cipher.getBlockSize());
        Arrays.fill(start, round % 5 * start.length / 4 % start.length, start.length - 1, (byte) -1);
        start[start.length - 1] |= 0xc0;
        AlgorithmParameterSpec parameters = name.contains("ECB") ? null
                : name.contains("GCM") ? new GCMParameterSpec(128, start) : new IvParameterSpec(start);

        byte[] plain = Inputs.bytes(size);
        byte[] buffer = new byte[size + 64];
        int split = Inputs.below(Math.min(size, 700) + 1);
        cipher.init(Cipher.ENCRYPT_MODE, key, parameters);
        int end = 3 + cipher.update(plain, 0, split, buffer, 3);
        end += cipher.doFinal(plain, split, size - split, buffer, end);
        digest.add(Arrays.hashCode(buffer));

        // In place, with the output behind, level with or ahead of the input.
        int target = round % 2 == 0 ? 3 : Inputs.below(24);
        cipher.init(Cipher.DECRYPT_MODE, key, parameters);
        int length = cipher.doFinal(buffer, 3, end - 3, buffer, target);
        digest.add(Arrays.equals(buffer, target, target + length, plain, 0, size));
    }
}
