package mrsql;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.List;

/** Answers an mrsql process, one request at a time. cluster/channel.h describes the messages. */
final class Channel {
    interface Service {
        /** Each word of the answer is a byte array, or is sent as its text. */
        List<?> answer(List<String> request) throws Exception;
    }

    private Channel() {}

    /** Returns when the other side closes its end. */
    static void serve(InputStream requests, OutputStream replies, Service service) throws IOException {
        DataInputStream in = new DataInputStream(new BufferedInputStream(requests));
        DataOutputStream out = new DataOutputStream(new BufferedOutputStream(replies));
        for (List<String> request = receive(in); request != null; request = receive(in)) {
            List<Object> reply = new ArrayList<>();
            try {
                reply.addAll(service.answer(request));
                reply.add(0, "ok");
            } catch (Exception | LinkageError fault) {
                fault.printStackTrace();
                reply.add("error");
                reply.add(describe(fault));
            }
            send(out, reply);
        }
    }

    /** The first line of the deepest cause, without a stack trace. */
    static String describe(Throwable fault) {
        while (fault.getCause() != null)
            fault = fault.getCause();
        boolean explainsItself = fault.getMessage() != null && fault.getMessage().contains(" ");
        return (explainsItself ? fault.getMessage() : fault.toString()).split("\n")[0];
    }

    static byte[] readWord(DataInputStream in) throws IOException {
        byte[] word = new byte[in.readInt()];
        in.readFully(word);
        return word;
    }

    private static List<String> receive(DataInputStream in) throws IOException {
        List<String> words = new ArrayList<>();
        try {
            for (int count = in.readInt(); count > 0; count--)
                words.add(new String(readWord(in), UTF_8));
        } catch (EOFException closed) {
            return null;
        }
        return words;
    }

    private static void send(DataOutputStream out, List<Object> words) throws IOException {
        out.writeInt(words.size());
        for (Object word : words) {
            byte[] bytes = word instanceof byte[] ? (byte[]) word : word.toString().getBytes(UTF_8);
            out.writeInt(bytes.length);
            out.write(bytes);
        }
        out.flush();
    }
}
