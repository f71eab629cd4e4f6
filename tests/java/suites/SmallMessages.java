package suites;

import java.util.concurrent.locks.LockSupport;
import java.util.function.IntToLongFunction;
import java.util.stream.IntStream;
import mpi.Cartcomm;
import mpi.Intercomm;
import mpi.Intracomm;
import mpi.MPI;
import mpi.Request;

/**
 * Messages of every type, at the sizes where their way changes: one element, what fits a cache
 * line, a pocket, the ring or a chunk. Each call is repeated, since a first may not take a short
 * cut.
 */
final class SmallMessages extends Suite {
  private static final int[] BYTES = {
    8, 16, 24, 64, 72, 256, 264, 512, 520, 2048, 2056, 16_384, 32_768, 32_776
  };
  private static final int ROUNDS = 3;
  private static final int OFFSET = 3;

  private interface Check {
    void run(Primitive primitive, int count);
  }

  private static void forEachSize(Check check) {
    for (Primitive primitive : Primitive.values()) {
      for (int round = 0; round < ROUNDS; round++) check.run(primitive, 1);
      for (int count : of(2, 61)) check.run(primitive, count);
    }
    for (int bytes : BYTES) {
      for (int round = 0; round < ROUNDS; round++) check.run(Primitive.LONG, bytes / Long.BYTES);
    }
  }

  /** Values of both signs that fill every byte of an element. */
  private static IntToLongFunction from(int rank) {
    return i -> 0x9E3779B97F4A7C15L * (rank + 1) + i;
  }

  @Case
  void roundTheRing() {
    forEachSize(
        (p, n) -> {
          Object out = p.padded(OFFSET, n, from(me));
          Object[] in = {p.room(1, n), p.room(1, n), p.room(1, n), p.room(1, n)};
          world.Sendrecv(out, OFFSET, n, p.type, next, 0, in[0], 1, n, p.type, prev, 0);
          Request first = world.Irecv(in[1], 1, n, p.type, prev, 1);
          Request second = world.Irecv(in[2], 1, n + 1, p.type, prev, 2);
          for (int tag : of(2, 1, 3)) world.Send(out, OFFSET, n, p.type, next, tag);
          first.Wait();
          expect("count", n, second.Wait().Get_count(p.type));
          expect("probed count", n, world.Probe(prev, 3).Get_count(p.type));
          world.Recv(in[3], 1, n, p.type, MPI.ANY_SOURCE, 3);
          for (Object array : in) expect(n + " " + p, p.padded(1, n, from(prev)), array);
        });
  }

  @Case
  void gatheredInTheSameArray() {
    forEachSize(
        (p, n) -> {
          IntToLongFunction all = i -> from(i / n).applyAsLong(i % n);
          Object array = p.padded(1, np * n, i -> i / n == me ? all.applyAsLong(i) : BLANK);
          world.Allgather(array, 1 + me * n, n, p.type, array, 1, n, p.type);
          expect(n + " " + p, p.padded(1, np * n, all), array);
        });
  }

  /** The blocks come in another order on each rank, and what lies between them is left alone. */
  @Case
  void gatheredWithAndWithoutGaps() {
    forEachSize(
        (p, n) -> {
          for (int step : of(n, n + 1)) {
            Object all = p.room(1, np * step);
            Object mine = p.padded(OFFSET, n, from(me));
            int[] counts = ints(np, r -> n);
            world.Allgatherv(
                mine, OFFSET, n, p.type, all, 1, counts, ints(np, r -> r * step), p.type);
            IntToLongFunction due =
                i -> i % step < n ? from(i / step).applyAsLong(i % step) : BLANK;
            expect(n + " " + p, p.padded(1, np * step, due), all);
          }
        });
  }

  /** With a late rank, the others leave the short cut after they have sent. */
  @Case
  void oneElementReduced() {
    for (Primitive p : Primitive.values()) {
      if (p == Primitive.BOOLEAN) continue;
      IntToLongFunction term = rank -> rank % 2 == 0 ? 3 + rank : -2;
      for (int late : of(-1, 0, np - 1)) {
        Object mine = p.padded(OFFSET, 1, i -> term.applyAsLong(me));
        Object[] results = {p.room(1, 1), p.room(1, 1), p.room(1, 1), p.room(1, 1)};
        Runnable[] calls = {
          () -> world.Allreduce(mine, OFFSET, results[0], 1, 1, p.type, MPI.SUM),
          () -> world.Reduce(mine, OFFSET, results[1], 1, 1, p.type, MPI.SUM, np - 1),
          () -> world.Scan(mine, OFFSET, results[2], 1, 1, p.type, MPI.SUM),
          () -> world.Exscan(mine, OFFSET, results[3], 1, 1, p.type, MPI.SUM)
        };
        int[] summed = {np, me == np - 1 ? np : 0, me + 1, me};
        for (int call = 0; call < calls.length; call++) {
          if (me == late) LockSupport.parkNanos(500_000);
          calls[call].run();
          long sum = IntStream.range(0, summed[call]).mapToLong(term).sum();
          Object due = summed[call] == 0 ? p.room(1, 1) : p.padded(1, 1, i -> sum);
          expect("call " + call + " of " + p, due, results[call]);
        }
      }
    }
  }

  @Case
  void broadcastWithoutBlocking() {
    forEachSize(
        (p, n) -> {
          Object array = me == np - 1 ? p.padded(OFFSET, n, from(me)) : p.room(OFFSET, n);
          world.Ibcast(array, OFFSET, n, p.type, np - 1).Wait();
          expect(n + " " + p, p.padded(OFFSET, n, from(np - 1)), array);
        });
  }

  /** A late neighbour makes a rank leave the short cut with the other's block already taken. */
  @Case
  void fromNeighboursOfWhichOneIsLate() {
    try (Cartcomm ring = world.Create_cart(of(np), new boolean[] {true}, false)) {
      forEachSize(
          (p, n) -> {
            Object in = p.room(1, 2 * n);
            if (me == np - 1) LockSupport.parkNanos(2_000_000);
            ring.Neighbor_allgather(
                p.padded(OFFSET, n, from(me)), OFFSET, n, p.type, in, 1, n, p.type);
            expect(
                n + " " + p,
                p.padded(1, 2 * n, i -> from(i < n ? prev : next).applyAsLong(i % n)),
                in);
          });
    }
  }

  @Case
  void betweenTheFirstRankAndTheRest() {
    try (Intracomm side = world.Split(Math.min(me, 1), me);
        Intercomm inter = world.Create_intercomm(side, 0, me == 0 ? 1 : 0, 0)) {
      forEachSize(
          (p, n) -> {
            Object array = me == 0 ? p.padded(OFFSET, n, from(0)) : p.room(OFFSET, n);
            inter.Bcast(array, OFFSET, n, p.type, me == 0 ? MPI.ROOT : 0);
            expect(n + " " + p, p.padded(OFFSET, n, from(0)), array);
            int[] sums = ints(n, i -> i + 1);
            inter.Allreduce(sums, 0, sums, 0, n, MPI.INT, MPI.SUM);
            expect(n + " sums", ints(n, i -> (i + 1) * inter.Remote_size()), sums);
            inter.Barrier();
          });
    }
  }

  @Case
  void packedAfterAnEmptyReceive() {
    world.Recv(new int[0], 0, 0, MPI.INT, MPI.PROC_NULL, 0);
    mpjbuf.Buffer packed = new mpjbuf.Buffer(64);
    Request receive = world.Irecv(packed, 0, 64, MPI.PACKED, prev, 0);
    world.Send(of(me), 0, 1, MPI.INT, next, 0);
    expect("bytes", Integer.BYTES, receive.Wait().Get_count(MPI.BYTE));
  }

  @Case
  void noObjectsMatchNoElements() {
    for (int round = 0; round < ROUNDS; round++) {
      if (me % 2 == 0) world.Bcast(new Object[0], 0, 0, MPI.OBJECT, 0);
      else world.Bcast(new int[0], 0, 0, MPI.INT, 0);
      int[] sum = {0};
      world.Allreduce(of(1), 0, sum, 0, 1, MPI.INT, MPI.SUM);
      expect("the next call's result", np, sum[0]);
    }
  }

  @Case
  void aNanKeepsItsBits() {
    long bits = 0xFFF8_0000_1234_5678L;
    double[] nan = {Double.longBitsToDouble(bits)};
    for (int round = 0; round < ROUNDS; round++) {
      world.Sendrecv_replace(nan, 0, 1, MPI.DOUBLE, next, 0, prev, 0);
      expect("bits", bits, Double.doubleToRawLongBits(nan[0]));
    }
  }
}
