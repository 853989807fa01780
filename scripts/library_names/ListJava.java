// Prints the public names of common JDK classes, in the format of `languages/library.py`: `java ListJava.java`

import module java.base;

static final Map<String, String> CLASSES = new TreeMap<>(Map.of(
    "java.io", """
        BufferedReader BufferedWriter File FileInputStream FileNotFoundException FileOutputStream FileReader
        FileWriter IOException InputStream InputStreamReader OutputStream OutputStreamWriter PrintStream
        PrintWriter Serializable""",
    "java.lang", """
        ArithmeticException Boolean Character Comparable Double Exception Float IO IllegalArgumentException
        IllegalStateException IndexOutOfBoundsException Integer Iterable Long Math NullPointerException
        NumberFormatException Object Override Runnable RuntimeException String StringBuffer StringBuilder
        System Thread UnsupportedOperationException""",
    "java.math", "BigDecimal BigInteger RoundingMode",
    "java.nio.file", "Files Path Paths",
    "java.time", "Duration LocalDate LocalDateTime",
    "java.util", """
        ArrayDeque ArrayList Arrays BitSet Collection Collections Comparator Deque HashMap HashSet
        InputMismatchException Iterator LinkedHashMap LinkedHashSet LinkedList List Map Map$Entry
        NoSuchElementException Objects Optional PriorityQueue Queue Random Scanner Set Stack StringJoiner
        StringTokenizer TreeMap TreeSet""",
    "java.util.function", "BiFunction Consumer Function Predicate Supplier",
    "java.util.stream", "Collectors IntStream Stream"));

void main() throws ClassNotFoundException {
    var packages = new TreeMap<String, TreeSet<String>>();
    for (var entry : CLASSES.entrySet()) {
        for (String name : entry.getValue().split("\\s+")) {
            Class<?> type = Class.forName(entry.getKey() + "." + name);
            printMembers(type.getSimpleName(), type);
            String[] parts = (entry.getKey() + "." + name.split("\\$")[0]).split("\\.");
            for (int count = 1; count < parts.length; count++) {
                String parent = String.join(".", Arrays.copyOf(parts, count));
                packages.computeIfAbsent(parent, _ -> new TreeSet<>()).add(parts[count]);
            }
        }
    }
    printMembers("System.out", PrintStream.class);
    printMembers("System.err", PrintStream.class);
    IO.println("type [] clone length");
    packages.forEach((name, members) -> IO.println("module " + name + " " + String.join(" ", members)));
}

void printMembers(String owner, Class<?> type) {
    var names = new TreeSet<String>();
    Stream.of(type.getMethods(), type.getFields()).flatMap(Arrays::stream).forEach(each -> names.add(each.getName()));
    Arrays.stream(type.getClasses()).forEach(each -> names.add(each.getSimpleName()));
    IO.println("type " + owner + " " + String.join(" ", names));
}
