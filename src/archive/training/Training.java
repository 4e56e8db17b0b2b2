import java.io.*;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.RoundingMode;
import java.net.URI;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.text.DecimalFormat;
import java.text.MessageFormat;
import java.text.SimpleDateFormat;
import java.time.*;
import java.time.format.DateTimeFormatter;
import java.time.temporal.ChronoUnit;
import java.util.*;
import java.util.concurrent.*;
import java.util.concurrent.atomic.LongAdder;
import java.util.concurrent.locks.ReentrantReadWriteLock;
import java.util.jar.JarEntry;
import java.util.jar.JarOutputStream;
import java.util.jar.Manifest;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.*;

/**
 * A tour of the parts of java.base that programs commonly use, the commonest first. The build runs it to learn which
 * classes the boot snapshot should hold, and which methods deserve compiled code in a program's first run. Its
 * arguments are a folder for its files, how far to go (nothing, language, base or modules) and how many times.
 */
public final class Training {
    @Retention(RetentionPolicy.RUNTIME)
    @interface Marked {
        String value() default "";
    }

    @Marked
    record Item(String name, int count, double price) implements Serializable {}

    /** Loaded again and again from a jar, to exercise class loading and the linking of call sites. */
    public static final class Plugin implements Runnable {
        @Override
        public void run() {
            String name = getClass().getName();
            Optional.of(name).map(text -> text + ":" + name.length()).filter(String::isEmpty).ifPresent(text -> {});
        }
    }

    /** The commonly used modules other than java.base. */
    private static final class Modules {
        static void tour(Path folder) throws Exception {
            var logger = java.util.logging.Logger.getAnonymousLogger();
            logger.setUseParentHandlers(false);
            logger.addHandler(new java.util.logging.StreamHandler(
                    OutputStream.nullOutputStream(), new java.util.logging.SimpleFormatter()));
            logger.info("message");
            byte[] xml = ("<list>" + "<item name='a'>text</item>".repeat(50) + "</list>").getBytes();
            var builder = javax.xml.parsers.DocumentBuilderFactory.newInstance().newDocumentBuilder();
            use(builder.parse(new ByteArrayInputStream(xml)).getElementsByTagName("item").getLength());
            var parser = javax.xml.parsers.SAXParserFactory.newInstance().newSAXParser();
            parser.parse(new ByteArrayInputStream(xml), new org.xml.sax.helpers.DefaultHandler());
            use(java.lang.management.ManagementFactory.getRuntimeMXBean().getUptime(), new java.sql.Timestamp(0));
            try (var archive = java.nio.file.FileSystems.newFileSystem(folder.resolve("plugin.jar"));
                    Stream<Path> entries = Files.walk(archive.getPath("/"))) {
                use(entries.count());
            }
        }
    }

    private static int sink;

    private static void use(Object... values) {
        for (Object value : values) {
            sink += String.valueOf(value).length();
        }
    }

    public static void main(String[] arguments) throws Exception {
        String extent = arguments[1];
        System.out.println("Training: ".concat(extent));
        for (int round = Integer.parseInt(arguments[2]); round > 0 && !extent.equals("nothing"); round--) {
            List<Item> items = IntStream.range(0, 100)
                    .mapToObj(index -> new Item("item " + index % 17, index, index * 1.25))
                    .collect(Collectors.toList());
            collections(items);
            streams(items);
            text(items);
            time();
            numbers();
            concurrency();
            if (!extent.equals("language")) {
                Path folder = Files.createDirectories(Path.of(arguments[0]));
                reflection(items.get(0));
                files(folder, items);
                classLoading(folder);
                oldText();
                security();
                if (extent.equals("modules")) {
                    Modules.tour(folder);
                }
            }
        }
        System.exit(0);
    }

    private static void collections(List<Item> items) {
        List<Map<String, Integer>> maps = List.of(new HashMap<>(), new LinkedHashMap<>(), new TreeMap<>(),
                new ConcurrentHashMap<>(), new IdentityHashMap<>(), new WeakHashMap<>(), new Hashtable<>(),
                Collections.synchronizedMap(new HashMap<>()));
        for (Map<String, Integer> map : maps) {
            for (Item item : items) {
                map.put(item.name(), map.getOrDefault(item.name(), 0) + map.computeIfAbsent("", String::length));
                map.merge(item.name(), item.count(), Integer::sum);
            }
            use(map, map.keySet(), map.values(), map.remove(""), map.containsKey(""), Map.copyOf(new HashMap<>(map)));
            use(Collections.unmodifiableMap(map).entrySet(), Collections.unmodifiableSet(map.keySet()));
        }
        List<Collection<String>> all = List.of(new ArrayList<>(), new LinkedList<>(), new ArrayDeque<>(),
                new HashSet<>(), new LinkedHashSet<>(), new TreeSet<>(), new PriorityQueue<>(), new Stack<>(),
                new CopyOnWriteArrayList<>(), new ConcurrentLinkedQueue<>(), ConcurrentHashMap.newKeySet());
        for (Collection<String> names : all) {
            items.forEach(item -> names.add(item.name()));
            use(names, names.contains(""), names.toArray(new String[0]).length, names.removeIf(String::isEmpty));
        }
        List<Item> sorted = new ArrayList<>(items);
        sorted.sort(Comparator.comparing(Item::name).thenComparingInt(Item::count));
        int[] counts = sorted.stream().mapToInt(Item::count).toArray();
        Arrays.sort(counts);
        use(Arrays.toString(counts), Collections.unmodifiableList(sorted.subList(0, 5)), Collections.singletonList(1));
        use(new HashSet<>(items).size(), new EnumMap<>(Map.of(Month.MAY, 1)), EnumSet.of(Month.MAY), new BitSet(9));
    }

    private static void streams(List<Item> items) {
        use(items.stream().collect(Collectors.groupingBy(Item::name, TreeMap::new, Collectors.counting())));
        use(items.stream().filter(item -> item.count() > 9).map(Item::name).distinct().sorted().limit(9).toList());
        use(items.stream().flatMap(item -> Arrays.stream(item.name().split(" "))).collect(Collectors.joining(", ")));
        use(items.stream().mapToDouble(Item::price).summaryStatistics(), items.stream().mapToLong(Item::count).sum());
        use(items.stream().collect(Collectors.toMap(Item::count, Item::name)).entrySet().stream()
                .sorted(Map.Entry.comparingByValue()).map(Map.Entry::getKey).reduce(0, Integer::sum));
        items.stream().sorted(Comparator.comparing(Item::price).reversed()).skip(1).limit(2).forEach(Training::use);
        use(items.stream().max(Comparator.comparingDouble(Item::price)), items.stream().anyMatch(Objects::isNull));
        use(Stream.iterate(1, value -> value + 1).limit(9).collect(Collectors.toSet()), "a\nb".lines().count());
    }

    private static void text(List<Item> items) throws IOException {
        Pattern pattern = Pattern.compile("^(?<word>[A-Za-z]+)\\s+(\\d{1,3})(?:,|$)");
        StringWriter text = new StringWriter();
        PrintWriter writer = new PrintWriter(text);
        for (Item item : items) {
            Matcher matcher = pattern.matcher(item.name());
            use(matcher.find() ? Integer.parseInt(matcher.group(2)) : 0, item.name().replace('e', 'a').toUpperCase());
            use(item.name().replaceAll("\\d", "#").trim().substring(1), item.name().replace("it", "").indexOf("m "));
            writer.printf("%-9s %5d %,8.2f %x%n", item.name(), item.count(), item.price(), item.count());
        }
        use(String.join("-", "a", "b"), String.format(Locale.ROOT, "%03d %b %c %e", 7, true, 'a', 1.5), "a".repeat(2));
        use(Base64.getEncoder().encodeToString(text.toString().getBytes(StandardCharsets.UTF_8)));
        new Properties().load(new StringReader("key = value\n"));
        new IllegalStateException(new IOException()).printStackTrace(writer);
    }

    private static void time() {
        LocalDateTime moment = LocalDate.parse("2020-02-29").plusDays(1).atTime(LocalTime.NOON);
        use(moment, moment.format(DateTimeFormatter.ofPattern("yyyy-MM-dd HH:mm:ss")), YearMonth.from(moment));
        use(Instant.now(), ZonedDateTime.now(), Duration.ofMillis(1), ChronoUnit.DAYS.between(moment, moment));
        Instant instant = Instant.parse("2020-06-30T12:34:56.789Z").plus(Duration.parse("PT1H"));
        List<String> zones = List.of("UTC", "America/New_York", "+05:30");
        for (int count = 0; count < 60; count++) {
            instant = Instant.parse(instant.plusSeconds(12_345_678).toString());
            ZonedDateTime zoned = instant.atZone(ZoneId.of(zones.get(count % 3)));
            use(zoned.getDayOfWeek(), ZonedDateTime.parse(zoned.toString()), zoned.toInstant().toEpochMilli());
            use(zoned.format(DateTimeFormatter.ISO_OFFSET_DATE_TIME), zoned.toLocalDate().withDayOfMonth(1));
        }
    }

    private static void oldText() {
        use(new Scanner("a b").next(), new StringTokenizer("a b").nextToken(), new StringBuffer("a"));
        use(MessageFormat.format("{0} {1}", "a", 1), new DecimalFormat("0.0").format(1.5));
        use(new Date(), new SimpleDateFormat("yyyy-MM-dd").format(new Date()), Calendar.getInstance().getTime());
    }

    private static void reflection(Item item) throws Exception {
        for (Class<?> type : List.of(Item.class, ArrayList.class, String.class)) {
            use(type.getDeclaredFields().length, type.getConstructors().length, type.getGenericInterfaces().length);
            for (Method method : type.getMethods()) {
                use(method.getName(), method.getGenericReturnType(), method.getAnnotations().length);
            }
        }
        Method name = Item.class.getDeclaredMethod("name");
        for (int call = 0; call < 20; call++) {
            use(name.invoke(item), StringBuilder.class.getConstructor().newInstance());
        }
        use(Item.class.getAnnotation(Marked.class).value(), Item.class.getDeclaredField("count").get(item));
        Class<?>[] interfaces = {Runnable.class};
        ClassLoader loader = Training.class.getClassLoader();
        ((Runnable) Proxy.newProxyInstance(loader, interfaces, (self, method, values) -> null)).run();
        use(ServiceLoader.load(Runnable.class).findFirst(), StackWalker.getInstance().walk(Stream::count));
    }

    private static void files(Path folder, List<Item> items) throws Exception {
        Path path = folder.resolve("lines.txt");
        Files.write(path, items.stream().map(Item::toString).toList());
        use(Files.readAllLines(path).size(), Files.readString(path).length(), Files.size(path), Files.exists(path));
        try (BufferedReader reader = new BufferedReader(new FileReader(path.toFile().getCanonicalFile()));
                FileChannel channel = FileChannel.open(path);
                Stream<Path> entries = Files.walk(folder)) {
            use(reader.lines().count(), channel.read(ByteBuffer.allocate(64)), entries.count(), System.getenv("HOME"));
        }
        try (var out = new ObjectOutputStream(new BufferedOutputStream(new FileOutputStream(path.toFile())))) {
            out.writeObject(new ArrayList<>(List.of("a", 1)));
        }
        try (ObjectInputStream in = new ObjectInputStream(Files.newInputStream(path))) {
            use(in.readObject(), URI.create("file:/a/../b").normalize(), folder.toFile().listFiles().length);
        }
    }

    private static void classLoading(Path folder) throws Exception {
        Path jar = folder.resolve("plugin.jar");
        String resource = Plugin.class.getName() + ".class";
        Manifest manifest = new Manifest();
        manifest.getMainAttributes().putValue("Manifest-Version", "1.0");
        try (JarOutputStream out = new JarOutputStream(Files.newOutputStream(jar), manifest);
                InputStream in = Training.class.getResourceAsStream(resource)) {
            out.putNextEntry(new JarEntry(resource));
            in.transferTo(out);
            for (int index = 0; index < 200; index++) {
                out.putNextEntry(new JarEntry("data/entry" + index));
            }
        }
        for (int count = 0; count < 10; count++) {
            try (URLClassLoader loader = new URLClassLoader(new URL[] {jar.toUri().toURL()}, null);
                    InputStream data = loader.getResourceAsStream("data/entry0")) {
                ((Runnable) loader.loadClass(Plugin.class.getName()).getConstructor().newInstance()).run();
                use(data.read(), Collections.list(loader.getResources("absent")));
            }
        }
        use(Object.class.getResource("Object.class"), Runtime.version());
    }

    private static void concurrency() throws Exception {
        ExecutorService pool = Executors.newFixedThreadPool(2);
        CountDownLatch done = new CountDownLatch(1);
        LongAdder total = new LongAdder();
        pool.submit(done::countDown).get();
        done.await();
        use(CompletableFuture.supplyAsync(() -> 1, pool).thenApply(value -> value + 1).join());
        IntStream.range(0, 100).parallel().forEach(total::add);
        use(new ReentrantReadWriteLock().readLock().tryLock(), ThreadLocal.withInitial(total::sum).get());
        pool.shutdown();
        use(pool.awaitTermination(1, TimeUnit.MINUTES), Runtime.getRuntime().removeShutdownHook(new Thread()));
    }

    private static void numbers() {
        use(new BigDecimal("12.5").multiply(BigDecimal.valueOf(3)).divide(BigDecimal.TEN, 2, RoundingMode.HALF_UP));
        use(BigInteger.TWO.pow(200), Double.parseDouble("1.5e3"), Long.toHexString(1), Math.round(1.5), 0.1f);
        use(new Random(1).nextInt(9), ThreadLocalRandom.current().nextDouble());
    }

    private static void security() throws Exception {
        use(UUID.randomUUID(), MessageDigest.getInstance("MD5").digest(), MessageDigest.getInstance("SHA-1").digest());
        use(HexFormat.of().formatHex(MessageDigest.getInstance("SHA-256").digest(new byte[256])));
    }
}
