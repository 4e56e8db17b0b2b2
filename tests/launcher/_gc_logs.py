"""Short logs in the forms of VMs that the tests cannot run."""

# JDK 8's CMS: an age table inside a pause, a phase that ends inside another, and a remark with a young collection.
CMS_8 = """\
OpenJDK 64-Bit Server VM (25.472-b08) for linux-amd64 JRE (1.8.0_472-b08), built on Oct  4 2025 by "builder"
Memory: 4k page, physical 24683740k(20860440k free), swap 0k(0k free)
CommandLine flags: -XX:+PrintGCDetails -XX:+UseConcMarkSweepGC -XX:+UseParNewGC
2025-03-01T10:00:01.000+0100: 1.000: [GC (Allocation Failure) 2025-03-01T10:00:01.000+0100: 1.000: [ParNew
Desired survivor size 524288 bytes, new threshold 1 (max 6)
- age   1:    1048576 bytes,    1048576 total
: 8192K->1024K(9216K), 0.0090000 secs] 8192K->3072K(29696K), 0.0100000 secs] [Times: user=0.01 sys=0.00, real=0.01 secs]
2.000: [GC (Allocation Failure) 2.000: [ParNew: 9216K->1024K(9216K), 0.0190000 secs] 11264K->7168K(29696K), \
0.0200000 secs] [Times: user=0.01 sys=0.00, real=0.02 secs]
3.000: [GC (CMS Initial Mark) [1 CMS-initial-mark: 6144K(20480K)] 8192K(29696K), 0.0010000 secs]
3.001: [CMS-concurrent-mark-start]
3.501: [CMS-concurrent-mark: 0.400/0.500 secs] [Times: user=0.40 sys=0.00, real=0.50 secs]
4.000: [GC (CMS Final Remark) [YG occupancy: 4096 K (9216 K)]4.000: [GC (CMS Final Remark) 4.000: [ParNew: \
4096K->512K(9216K), 0.0020000 secs] 10240K->6656K(29696K), 0.0030000 secs] [Times: user=0.01 sys=0.00, real=0.00 secs]
4.003: [Rescan (parallel) , 0.0010000 secs]4.004: [weak refs processing, 0.0000046 secs][1 CMS-remark: 6144K(20480K)] \
6656K(29696K), 0.0050000 secs] [Times: user=0.01 sys=0.00, real=0.00 secs]
4.005: [CMS-concurrent-sweep-start]
9.900: [GC (Allocation Failure) 9.900: [ParNew (promotion failed): 8704K->9216K(9216K), 0.0100000 secs]9.910: \
[CMS9.915: [CMS-concurrent-sweep: 1.000/5.910 secs] [Times: user=1.00 sys=0.00, real=5.91 secs]
 (concurrent mode failure): 7000K->4096K(20480K), 0.0890000 secs] 14848K->4096K(29696K), [Metaspace: \
2749K->2749K(1056768K)], 0.1000000 secs] [Times: user=0.10 sys=0.00, real=0.10 secs]
Heap
 par new generation   total 9216K, used 1000K [0x00000000fc000000, 0x00000000fd550000, 0x00000000fd550000)
"""

G1_8 = """\
1.000: [GC pause (G1 Evacuation Pause) (young) (initial-mark), 0.0020000 secs]
   [Parallel Time: 1.4 ms, GC Workers: 2]
      [Object Copy (ms): Min: 1.1, Avg: 1.1, Max: 1.1, Diff: 0.0, Sum: 2.2]
   [Eden: 7168.0K(7168.0K)->0.0B(8192.0K) Survivors: 0.0B->1024.0K Heap: 10.0M(64.0M)->5120.0K(64.0M)]
 [Times: user=0.00 sys=0.00, real=0.00 secs]
1.002: [GC concurrent-mark-start]
1.100: [GC pause (G1 Evacuation Pause) (young)1.101: [GC concurrent-mark-end, 0.0990000 secs]
 (to-space exhausted), 0.0300000 secs]
   [Eden: 8192.0K(8192.0K)->0.0B(8192.0K) Survivors: 1024.0K->0.0B Heap: 13.0M(64.0M)->13.0M(64.0M)]
1.200: [GC remark 1.200: [Finalize Marking, 0.0002094 secs] 1.201: [GC ref-proc, 0.0000636 secs], 0.0030000 secs]
1.300: [GC cleanup 14M->14M(64M), 0.0010000 secs]
1.400: [GC pause (G1 Humongous Allocation) (mixed) 20M->9M(64M), 0.0040000 secs]
"""

# JDK 25's G1, from the middle of a run, so the size of a region (4 MB) is not stated.
G1_25 = """\
[2025-03-01T10:00:00.000+0000][host][71][info][gc,start    ] GC(8) Pause Young (Normal) (G1 Evacuation Pause)
[2025-03-01T10:00:00.010+0000][host][71][info][gc,heap     ] GC(8) Eden regions: 10->0(9)
[2025-03-01T10:00:00.010+0000][host][71][info][gc,heap     ] GC(8) Survivor regions: 1->1(2)
[2025-03-01T10:00:00.010+0000][host][71][info][gc,heap     ] GC(8) Old regions: 4->6
[2025-03-01T10:00:00.010+0000][host][71][info][gc,heap     ] GC(8) Humongous regions: 3->0
[2025-03-01T10:00:00.010+0000][host][71][info][gc          ] GC(8) Pause Young (Normal) (G1 Evacuation Pause) \
(Evacuation Failure: Allocation) 70M->27M(128M) 10.000ms
[2025-03-01T11:00:01.000+0100][host][71][info][safepoint   ] Safepoint "G1CollectForAllocation", Total: 10 ns
"""

# JDK 11's Serial, whose young pause includes the full one that it gives way to.
SERIAL_11 = """\
[1100ms] GC(5) Pause Full (Allocation Failure) 58M->28M(61M) 100.000ms
[1101ms] GC(4) Pause Young (Allocation Failure) 58M->28M(61M) 101.000ms
"""
