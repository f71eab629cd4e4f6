package suites;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.IntBuffer;
import mpi.Datatype;
import mpi.Intracomm;
import mpi.MPI;

/** A collective call is judged by its own arguments, however like an earlier one it is. */
final class RepeatedCalls extends Suite {
  private final int ranksSum = np * (np - 1) / 2;

  private void sumInto(Intracomm comm, int[] result, int offset, int count, Datatype type) {
    comm.Allreduce(ints(8, i -> me + i), 0, result, offset, count, type, MPI.SUM);
  }

  private int[] sums(int count) {
    return ints(count, i -> ranksSum + np * i);
  }

  @Case
  void atOtherOffsetsOfOtherArrays() {
    for (int count : of(1, 2, 50)) {
      for (int offset = 0; offset < 5; offset++) {
        int[] all = room(4 - offset, np * count);
        world.Allgather(
            padded(offset, data(me, count)),
            offset,
            count,
            MPI.INT,
            all,
            4 - offset,
            count,
            MPI.INT);
        expect("offset " + offset, padded(4 - offset, join(np, r -> data(r, count))), all);
      }
    }
  }

  @Case
  void fromArraysAndBuffersInTurn() {
    IntBuffer direct = ByteBuffer.allocateDirect(32).order(ByteOrder.nativeOrder()).asIntBuffer();
    IntBuffer slice = IntBuffer.wrap(new int[11], 3, 8).slice();
    for (int count : of(1, 3)) {
      for (IntBuffer buffer : new IntBuffer[] {direct, slice}) {
        int[] result = new int[count];
        sumInto(world, result, 0, count, MPI.INT);
        buffer.put(1, ints(count, i -> me + i));
        world.Allreduce(buffer, 1, buffer, 5, count, MPI.INT, MPI.SUM);
        expect("in an array", sums(count), result);
        expect("in a buffer", sums(count), ints(count, i -> buffer.get(5 + i)));
      }
    }
  }

  @Case
  void inOneArrayAfterTwo() {
    for (boolean isOne : new boolean[] {false, true, false}) {
      int[] out = ints(np + 1, r -> me * 100 + r);
      int[] in = isOne ? out : blank(np + 1);
      world.Alltoall(out, 0, 1, MPI.INT, in, 1, 1, MPI.INT);
      expect("blocks", ints(np, r -> r * 100 + me), slice(in, 1, np));
    }
  }

  @Case
  void withTablesThatChange() {
    int[] counts = new int[np];
    int[] places = new int[np];
    for (int round = 0; round < 6; round++) {
      int[] expected = blank(3 * np);
      for (int rank = 0; rank < np; rank++) {
        counts[rank] = 1 + (rank == np - 1 ? round / 2 : 0);
        places[rank] = 3 * (round % 2 == 0 ? rank : np - 1 - rank) - 2;
        System.arraycopy(data(rank, 3), 0, expected, 2 + places[rank], counts[rank]);
      }
      int[] all = blank(3 * np);
      world.Allgatherv(data(me, 3), 0, counts[me], MPI.INT, all, 2, counts, places, MPI.INT);
      expect("round " + round, expected, all);
    }
  }

  @Case
  void inMoreShapesThanAreRemembered() {
    for (int call = 0; call < 1200; call++) {
      int count = 1 + call % 400;
      int root = call % np;
      int[] array = me == root ? padded(1, data(call, count)) : room(1, count);
      world.Bcast(array, 1, count, MPI.INT, root);
      expect("call " + call, padded(1, data(call, count)), array);
    }
  }

  @Case
  void refusedWhereTheArrayIsTooShort() {
    for (int count : of(1, 4)) {
      sumInto(world, new int[4], 0, count, MPI.INT);
      int[] result = blank(4);
      for (int offset : of(-1, 5 - count)) {
        expectError("offset", MPI.ERR_BUFFER, () -> sumInto(world, result, offset, count, MPI.INT));
      }
      expect("untouched", blank(4), result);
      sumInto(world, result, 4 - count, count, MPI.INT);
      expect("at the very end", sums(count), slice(result, 4 - count, count));
    }
  }

  @Case
  void withTypesAndCommunicatorsThatComeAndGo() {
    for (int round = 0; round < 6; round++) {
      int count = 1 + round % 3;
      int root = round % 2 == 0 ? 0 : np - 1;
      Datatype type = Datatype.Contiguous(count, MPI.INT);
      type.Commit();
      Intracomm comm = world.Split(0, root == 0 ? me : -me);
      int[] array = me == root ? padded(0, data(round, count)) : room(0, count);
      comm.Bcast(array, 0, 1, type, 0);
      expect("round " + round, padded(0, data(round, count)), array);
      type.Free();
      expectError("freed", MPI.ERR_TYPE, () -> comm.Bcast(array, 0, 1, type, 0));
      comm.Barrier();
      comm.Free();
      expectError("freed", MPI.ERR_COMM, comm::Barrier);
    }
  }
}
