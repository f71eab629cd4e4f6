package suites;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.IntBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.function.Function;
import mpi.Datatype;
import mpi.MPI;
import mpi.MPIException;
import mpi.Request;

/** The collectives and the forms of their arguments that mpiJava 1.2 lacks. */
final class CollectiveForms extends Suite {
  private final int last = np - 1;
  private final int[] ones = ints(np, r -> 1);
  private final int[] ranks = ints(np, r -> r);

  /** The sum of {@code data(r, n)} over the first {@code count} ranks. */
  private static int[] sums(int count, int n) {
    return ints(n, i -> count * (count + 1) / 2 * 1_000_000 + count * i);
  }

  private static ByteBuffer direct(int bytes) {
    return ByteBuffer.allocateDirect(bytes).order(ByteOrder.nativeOrder());
  }

  private static int[] contents(IntBuffer buffer) {
    return ints(buffer.capacity(), buffer::get);
  }

  @Case
  void movingInPlace() {
    for (int n : COUNTS) {
      int[] all = join(np, r -> data(r, n));
      int[] held = padded(1, join(np, r -> r == me ? data(r, n) : blank(n)));
      int[] gathered = held.clone();
      Object mine = me == last ? MPI.IN_PLACE : data(me, n);
      world.Gather(mine, 0, n, me == last ? null : MPI.INT, gathered, 1, n, MPI.INT, last);
      expect("Gather", me == last ? padded(1, all) : held, gathered);

      int[] part = blank(n);
      world.Scatter(gathered, 1, n, MPI.INT, me == last ? MPI.IN_PLACE : part, 0, n, MPI.INT, last);
      expect("Scatter", me == last ? blank(n) : data(me, n), part);

      world.Allgather(MPI.IN_PLACE, 0, 0, null, held, 1, n, MPI.INT);
      expect("Allgather", padded(1, all), held);

      int[] swapped = data(me, np * n);
      world.Alltoall(MPI.IN_PLACE, 0, 0, null, swapped, 0, n, MPI.INT);
      expect("Alltoall", join(np, r -> slice(data(r, np * n), me * n, n)), swapped);
    }
    int[] swapped = data(me, np);
    world.Alltoallv(MPI.IN_PLACE, 0, null, null, null, swapped, 0, ones, ranks, MPI.INT);
    expect("Alltoallv", ints(np, r -> data(r, np)[me]), swapped);
  }

  @Case
  void reducingInPlace() {
    for (int n : new int[] {1, 5, LARGE}) {
      int[] both = data(me, n);
      world.Reduce(me == last ? MPI.IN_PLACE : both, 0, both, 0, n, MPI.INT, MPI.SUM, last);
      expect("Reduce", me == last ? sums(np, n) : data(me, n), both);
      both = padded(2, data(me, n));
      world.Allreduce(MPI.IN_PLACE, 0, both, 2, n, MPI.INT, MPI.SUM);
      expect("Allreduce", padded(2, sums(np, n)), both);
      both = data(me, n);
      world.Scan(MPI.IN_PLACE, 0, both, 0, n, MPI.INT, MPI.SUM);
      expect("Scan", sums(me + 1, n), both);
      both = data(me, n);
      world.Exscan(MPI.IN_PLACE, 0, both, 0, n, MPI.INT, MPI.SUM);
      expect("Exscan", me == 0 ? data(me, n) : sums(me, n), both);
      both = data(me, np * n);
      world.Reduce_scatter_block(MPI.IN_PLACE, 0, both, 0, n, MPI.INT, MPI.SUM);
      expect("Reduce_scatter_block", slice(sums(np, np * n), me * n, n), slice(both, 0, n));
    }
  }

  @Case
  void oneArrayAsBothBuffers() {
    for (int n : COUNTS) {
      int[] both = data(me, np * n + 1);
      world.Alltoall(both, 0, n, MPI.INT, both, 1, n, MPI.INT);
      expect("Alltoall", join(np, r -> slice(data(r, np * n), me * n, n)), slice(both, 1, np * n));
      both = data(me, np * n);
      world.Allgather(both, 0, n, MPI.INT, both, 0, n, MPI.INT);
      expect("Allgather", join(np, r -> data(r, n)), both);
      both = data(me, np * n);
      world.Scatter(both, 0, n, MPI.INT, both, 0, n, MPI.INT, last);
      expect("Scatter", slice(data(last, np * n), me * n, n), slice(both, 0, n));

      IntBuffer memory = direct(4 * (n + 1)).asIntBuffer().put(0, data(me, n));
      world.Allreduce(memory, 0, memory.slice(1, n), 0, n, MPI.INT, MPI.SUM);
      expect("Allreduce over two views", sums(np, n), contents(memory.slice(1, n)));
    }
  }

  @Case
  void exscanAndReduceLocal() {
    int[] below = me == 0 ? null : blank(3);
    world.Exscan(data(me, 3), 0, below, 0, 3, MPI.INT, MPI.SUM);
    expect("Exscan", me == 0 ? null : sums(me, 3), below);
    int[] inout = padded(2, data(1, LARGE));
    MPI.SUM.Reduce_local(padded(1, data(0, LARGE)), 1, inout, 2, LARGE, MPI.INT);
    expect("Reduce_local", padded(2, sums(2, LARGE)), inout);
  }

  /** Between ranks of like parity goes a double, and between the others two ints a gap apart. */
  @Case
  void alltoallwMixesTypes() {
    Datatype gapped = Datatype.Vector(2, 1, 2, MPI.INT);
    Datatype[] sendTypes = new Datatype[np];
    Datatype[] receiveTypes = new Datatype[np];
    ByteBuffer out = direct(16 * np);
    ByteBuffer expected = direct(8 * np);
    for (int r = 0; r < np; r++) {
      boolean alike = (r + me) % 2 == 0;
      sendTypes[r] = alike ? MPI.DOUBLE : gapped;
      receiveTypes[r] = alike ? MPI.DOUBLE : MPI.INT2;
      if (alike) out.putDouble(16 * r, me + 0.5 * r);
      else out.putInt(16 * r, me).putInt(16 * r + 8, r);
      if (alike) expected.putDouble(8 * (last - r), r + 0.5 * me);
      else expected.putInt(8 * (last - r), r).putInt(8 * (last - r) + 4, me);
    }
    ByteBuffer in = direct(8 * np);
    int[] from = ints(np, r -> 16 * r);
    int[] to = ints(np, r -> 8 * (last - r));
    world.Alltoallw(out, 0, ones, from, sendTypes, in, 0, ones, to, receiveTypes);
    expect("over bytes", expected, in);

    // Over an array, displacements count elements; a block of nothing needs no type.
    Datatype[] toNext = new Datatype[np];
    Datatype[] fromPrev = new Datatype[np];
    toNext[next] = gapped;
    fromPrev[prev] = MPI.INT2;
    int[] pair = blank(5);
    int[] sendCounts = ints(np, r -> r == next ? 1 : 0);
    int[] receiveCounts = ints(np, r -> r == prev ? 1 : 0);
    world.Alltoallw(
        data(me, 5), 1, sendCounts, ones, toNext, pair, 0, receiveCounts, ones, fromPrev);
    expect("over ints", padded(1, ints(2, i -> data(prev, 5)[2 + 2 * i])), pair);
  }

  @Case
  void alltoallwWithATypeOfNothing() {
    Datatype nothing = Datatype.Struct(new int[0], new int[0], new Datatype[0]);
    nothing.Commit();
    Datatype[] sendTypes = new Datatype[np];
    Datatype[] receiveTypes = new Datatype[np];
    Arrays.setAll(sendTypes, r -> r == 0 ? MPI.INT : nothing);
    Arrays.fill(receiveTypes, me == 0 ? MPI.INT : nothing);
    int[] ones = ints(np, r -> 1);
    int[] places = ints(np, r -> r);
    int[] in = blank(np);
    world.Alltoallw(data(me, np), 0, ones, places, sendTypes, in, 0, ones, places, receiveTypes);
    expect("blocks", me == 0 ? join(np, r -> data(r, 1)) : blank(np), in);
  }

  @Case
  void heapAndDirectBuffers() {
    for (int n : COUNTS) {
      IntBuffer all = direct(4 * np * n).asIntBuffer();
      world.Allgather(IntBuffer.wrap(data(me, n)), 0, n, MPI.INT, all, 0, n, MPI.INT);
      expect("Allgather", join(np, r -> data(r, n)), contents(all));
      int[] sum = blank(n);
      world.Allreduce(all.asReadOnlyBuffer(), me * n, IntBuffer.wrap(sum), 0, n, MPI.INT, MPI.SUM);
      expect("Allreduce", sums(np, n), sum);
    }
  }

  private record Started(String name, Request request, int[] expected, int[] actual) {}

  /** Every nonblocking call is pending at once, and each rank completes them in its own order. */
  @Case
  void nonblockingInAnyOrder() {
    for (int n : COUNTS) {
      List<Started> started = new ArrayList<>();
      int[] counts = ints(np, r -> n);
      int[] at = ints(np, r -> r * n);
      Datatype[] types = Collections.nCopies(np, MPI.INT).toArray(new Datatype[0]);
      int[] mine = data(me, np * n);
      int[] firsts = join(np, r -> data(r, n));
      int[] atRoot = me == last ? firsts : blank(np * n);
      int[] dealt = slice(data(last, np * n), me * n, n);
      int[] swapped = join(np, r -> slice(data(r, np * n), me * n, n));
      int[] share = slice(sums(np, np * n), me * n, n);
      Starter start =
          (name, expected, call) -> {
            int[] in = blank(expected.length);
            started.add(new Started(name, call.apply(in), expected, in));
          };
      Datatype t = MPI.INT;
      start.run("Ibarrier", new int[0], in -> world.Ibarrier());
      start.run(
          "Ibcast",
          me == last ? blank(n) : data(last, n),
          in -> world.Ibcast(me == last ? mine : in, 0, n, t, last));
      start.run("Igather", atRoot, in -> world.Igather(mine, 0, n, t, in, 0, n, t, last));
      start.run(
          "Igatherv", atRoot, in -> world.Igatherv(mine, 0, n, t, in, 0, counts, at, t, last));
      start.run("Iscatter", dealt, in -> world.Iscatter(mine, 0, n, t, in, 0, n, t, last));
      start.run(
          "Iscatterv", dealt, in -> world.Iscatterv(mine, 0, counts, at, t, in, 0, n, t, last));
      start.run("Iallgather", firsts, in -> world.Iallgather(mine, 0, n, t, in, 0, n, t));
      start.run(
          "Iallgatherv", firsts, in -> world.Iallgatherv(mine, 0, n, t, in, 0, counts, at, t));
      start.run("Ialltoall", swapped, in -> world.Ialltoall(mine, 0, n, t, in, 0, n, t));
      start.run(
          "Ialltoallv",
          swapped,
          in -> world.Ialltoallv(mine, 0, counts, at, t, in, 0, counts, at, t));
      start.run(
          "Ialltoallw",
          swapped,
          in -> world.Ialltoallw(mine, 0, counts, at, types, in, 0, counts, at, types));
      start.run(
          "Ireduce",
          me == last ? sums(np, n) : blank(n),
          in -> world.Ireduce(mine, 0, in, 0, n, t, MPI.SUM, last));
      start.run("Iallreduce", sums(np, n), in -> world.Iallreduce(mine, 0, in, 0, n, t, MPI.SUM));
      start.run(
          "Ireduce_scatter",
          share,
          in -> world.Ireduce_scatter(mine, 0, in, 0, counts, t, MPI.SUM));
      start.run(
          "Ireduce_scatter_block",
          share,
          in -> world.Ireduce_scatter_block(mine, 0, in, 0, n, t, MPI.SUM));
      start.run("Iscan", sums(me + 1, n), in -> world.Iscan(mine, 0, in, 0, n, t, MPI.SUM));
      start.run(
          "Iexscan",
          me == 0 ? blank(n) : sums(me, n),
          in -> world.Iexscan(mine, 0, in, 0, n, t, MPI.SUM));
      System.gc();
      Collections.shuffle(started, new Random(me));
      for (Started call : started) {
        if (me % 2 == 0) call.request.Wait();
        else while (call.request.Test() == null) Thread.yield();
        expect(call.name, call.expected, call.actual);
      }
    }
  }

  private interface Starter {
    void run(String name, int[] expected, Function<int[], Request> call);
  }

  /** Rank 0 stays out of MPI until another rank's result shows that its part went on. */
  @Case
  void nonblockingAdvancesWhileJavaComputes() throws Exception {
    int n = 10 * LARGE;
    int[] sum = blank(n);
    if (me > 0) Signals.await("reducing");
    Request request = world.Iallreduce(data(me, n), 0, sum, 0, n, MPI.INT, MPI.SUM);
    if (me == 0) {
      Signals.raise("reducing");
      Signals.await("reduced");
    }
    request.Wait();
    if (me == last) Signals.raise("reduced");
    expect("sum", sums(np, n), sum);
  }

  /** Only one rank makes each wrong call, so the Allreduce after them shows that none counted. */
  @Case
  void refusalsLeaveTheJobUsable() {
    int[] one = {1};
    int[] all = new int[np];
    int[] negative = ints(np, r -> -1);
    Datatype t = MPI.INT;
    if (me == last) {
      refused(MPI.ERR_ROOT, () -> world.Bcast(one, 0, 1, t, np));
      refused(MPI.ERR_ROOT, () -> world.Reduce(one, 0, one, 0, 1, t, MPI.SUM, MPI.ROOT));
      refused(MPI.ERR_BUFFER, () -> world.Bcast(one, 1, 1, t, 0));
      refused(MPI.ERR_BUFFER, () -> world.Bcast(MPI.IN_PLACE, 0, 1, t, 0));
      refused(MPI.ERR_BUFFER, () -> world.Allgather(one, 0, 1, t, one, 0, 1, t));
      refused(MPI.ERR_BUFFER, () -> world.Gather(MPI.IN_PLACE, 0, 1, t, all, 0, 1, t, 0));
      refused(MPI.ERR_BUFFER, () -> world.Gatherv(one, 0, 1, t, all, 1, ones, ranks, t, me));
      refused(MPI.ERR_BUFFER, () -> world.Allreduce(one, 0, MPI.IN_PLACE, 0, 1, t, MPI.SUM));
      refused(MPI.ERR_BUFFER, () -> world.Reduce_scatter(one, 0, one, 0, ones, t, MPI.SUM));
      refused(MPI.ERR_BUFFER, () -> world.Bcast(new String[1], 0, 2, MPI.OBJECT, 0));
      refused(MPI.ERR_COUNT, () -> world.Alltoall(all, 0, -1, t, all, 0, -1, t));
      refused(MPI.ERR_COUNT, () -> world.Allgatherv(one, 0, 1, t, all, 0, negative, ranks, t));
      refused(MPI.ERR_COUNT, () -> world.Reduce_scatter(all, 0, one, 0, negative, t, MPI.SUM));
      refused(MPI.ERR_ARG, () -> world.Scatterv(all, 0, one, ranks, t, one, 0, 1, t, me));
      refused(MPI.ERR_ARG, () -> world.Allgatherv(one, 0, 1, t, all, 0, ones, null, t));
      refused(MPI.ERR_TYPE, () -> world.Bcast(one, 0, 1, null, 0));
      refused(MPI.ERR_TYPE, () -> world.Scan(one, 0, new long[1], 0, 1, t, MPI.SUM));
      refused(MPI.ERR_OP, () -> world.Allreduce(one, 0, all, 0, 1, t, null));
      refused(MPI.ERR_OP, () -> world.Allreduce(one, 0, all, 0, 1, t, MPI.LAND));
      String[] word = {"a"};
      refused(MPI.ERR_OP, () -> world.Iallreduce(word, 0, word, 0, 1, MPI.OBJECT, MPI.MAX));
    }
    world.Allreduce(MPI.IN_PLACE, 0, one, 0, 1, t, MPI.SUM);
    expect("sum", np, one[0]);
  }

  private static void refused(int errorClass, Runnable call) {
    try {
      call.run();
    } catch (MPIException e) {
      expect(e.getMessage(), errorClass, e.Get_error_class());
      return;
    }
    throw new AssertionError("a wrong call was accepted");
  }
}
