import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.Arrays;
import java.util.Scanner;
import java.util.spi.ToolProvider;

/** Runs JDK tools in one JVM. Reads a command a line; answers with its exit status and its output. */
public class Tools {
    public static void main(String[] args) {
        Scanner commands = new Scanner(System.in, "UTF-8");
        while (commands.hasNextLine()) {
            String[] words = commands.nextLine().split("\t");
            StringWriter output = new StringWriter();
            PrintWriter writer = new PrintWriter(output);
            ToolProvider tool = ToolProvider.findFirst(words[0]).orElseThrow();
            int status = tool.run(writer, writer, Arrays.copyOfRange(words, 1, words.length));
            System.out.println(status + "\t" + output.toString().replaceAll("\\R", "\t"));
        }
    }
}
