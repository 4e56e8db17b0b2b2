import java.lang.management.ManagementFactory;
import java.util.HashSet;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.*;
import org.apache.spark.HashPartitioner;
import org.apache.spark.SparkEnv;
import org.apache.spark.api.java.*;
import org.apache.spark.sql.SparkSession;
import scala.Tuple2;

/** Takes the numbers of orders, pages and iterations. Runs both jobs twice, and says when a worker is to be killed. */
public class Analytics {
    static final int PARTITIONS = 4, EXECUTORS = 2;

    static void run(String name, Supplier<Object> job) {
        long start = System.nanoTime();
        System.out.println("result " + job.get());
        System.out.println("seconds " + name + ": " + (System.nanoTime() - start) / 1e9);
    }

    record Executor(String id, String vm, long startMillis) implements java.io.Serializable {}

    /** An executor's start-up lasts from the start of its VM until the driver has registered it. */
    static void describeExecutors(JavaSparkContext context) {
        var executors = new HashSet<Executor>();
        while (executors.size() < EXECUTORS) {
            executors.addAll(context.parallelize(List.of(1, 2, 3, 4), PARTITIONS)
                    .map(each -> new Executor(SparkEnv.get().executorId(), System.getProperty("java.vm.name"),
                            ManagementFactory.getRuntimeMXBean().getStartTime()))
                    .collect());
        }
        long millis = 0;
        for (Executor each : executors) {
            System.out.println("vm " + each.vm());
            millis += context.sc().statusStore().executorSummary(each.id()).addTime().getTime() - each.startMillis();
        }
        System.out.println("seconds executor start-up: " + millis / 1e3 / EXECUTORS);
    }

    static String join(SparkSession spark, int orders) {
        String query = """
                SELECT concat('region ', customers.id % 5) AS region, sum(orders.id % 1000)
                FROM range(0, ORDERS, 1, 4) AS orders
                JOIN range(0, CUSTOMERS, 1, 4) AS customers ON orders.id * 7919 % CUSTOMERS = customers.id
                GROUP BY region ORDER BY region
                """.replace("ORDERS", "" + orders).replace("CUSTOMERS", "" + orders / 10);
        return spark.sql(query).collectAsList().stream().map(row -> row.mkString("=")).collect(Collectors.joining(", "));
    }

    /** PageRank in integers, so that the order of additions does not matter. */
    static long rank(JavaSparkContext context, int pages, int iterations, Runnable midway) {
        var partitioner = new HashPartitioner(PARTITIONS);
        JavaPairRDD<Long, long[]> links = context.parallelize(LongStream.range(0, pages).boxed().toList(), PARTITIONS)
                .mapToPair(page -> new Tuple2<>(page, new long[] {(page + 1) % pages, page * page % pages, page / 3}))
                .partitionBy(partitioner)
                .cache();
        JavaPairRDD<Long, Long> ranks = links.mapValues(targets -> 1_000_000L);
        for (int iteration = 0; iteration < iterations; iteration++) {
            ranks = links.join(ranks).values()
                    .flatMapToPair(each -> LongStream.of(each._1).mapToObj(to -> new Tuple2<>(to, each._2 / 3)).iterator())
                    .reduceByKey(partitioner, Long::sum)
                    .mapValues(total -> 150_000 + total * 85 / 100)
                    .cache();
            ranks.count();
            if (iteration == iterations / 3) midway.run();
        }
        return ranks.map(each -> each._2 * (each._1 % 100)).reduce(Long::sum);
    }

    public static void main(String[] arguments) throws Exception {
        int orders = Integer.parseInt(arguments[0]), pages = Integer.parseInt(arguments[1]);
        int iterations = Integer.parseInt(arguments[2]);
        try (SparkSession spark = SparkSession.builder().getOrCreate()) {
            var context = new JavaSparkContext(spark.sparkContext());
            // The driver counts as one.
            while (context.sc().statusTracker().getExecutorInfos().length <= EXECUTORS) Thread.sleep(10);
            describeExecutors(context);
            run("SQL join", () -> join(spark, orders));
            run("iterative job", () -> rank(context, pages, iterations, () -> {}));
            run("iterative job, losing a worker", () -> rank(context, pages, iterations, () -> System.out.println("midway")));
            run("SQL join on the worker that is left", () -> join(spark, orders));
        }
    }
}
