package mpjdev;

import java.nio.Buffer;
import java.nio.LongBuffer;

/**
 * One buffer argument of a collective call: a block, or a block for each rank. Nothing is checked
 * until it is staged, since the argument may mean nothing on this rank.
 *
 * @param buffer an array, a {@code java.nio} buffer or {@link #IN_PLACE}
 * @param offset the element from which blocks are placed
 * @param count the items in each block, unless there is a table
 * @param layout the layout of an item; if the table has layouts, that of the empty blocks
 * @param table null if the blocks are alike and consecutive
 */
public record Blocks(Object buffer, int offset, int count, Layout layout, Table table) {
  /** Stands for a buffer whose data is already where the result goes. */
  public static final Object IN_PLACE = new Object();

  /**
   * What differs from block to block.
   *
   * @param counts items
   * @param displacements from the offset: in extents, or in elements if there are layouts
   * @param layouts null unless the argument has no layout of its own
   */
  public record Table(int[] counts, int[] displacements, Layout[] layouts) {}

  /** Whether the argument is {@link #IN_PLACE}. */
  public boolean isInPlace() {
    return buffer == IN_PLACE;
  }

  Blocks withCount(int items) {
    return items == count ? this : new Blocks(buffer, offset, items, layout, null);
  }

  /** With all of its packed objects, so that a count that is too small for them is an error. */
  Blocks uncut() {
    return withCount(PackedBytes.toSend(buffer, offset, count, layout));
  }

  /** Checks all that Java indexes by, for {@code ranks} blocks. */
  void check(Call call, int ranks) {
    if (table != null) {
      checkLength(call, "counts", table.counts == null ? -1 : table.counts.length, ranks);
      int displacements = table.displacements == null ? -1 : table.displacements.length;
      checkLength(call, "displacements", displacements, ranks);
    }
    if (table == null || table.layouts == null) {
      if (layout == null)
        throw call.error(ErrorClass.TYPE, "the datatype is null or has been freed.");
      return;
    }
    checkLength(call, "datatypes", table.layouts.length, ranks);
    for (int rank = 0; rank < ranks; rank++) {
      if (table.layouts[rank] == null && table.counts[rank] != 0) {
        throw call.error(
            ErrorClass.TYPE, "the datatype for rank " + rank + " is null or has been freed.");
      }
    }
  }

  /** Checks that an array of {@code length}, or -1 if it is null, has an entry for each rank. */
  static void checkLength(Call call, String name, int length, int ranks) {
    if (length >= ranks) return;
    String fault = length < 0 ? " is null" : " has length " + length;
    throw call.error(
        ErrorClass.ARG,
        "the array of "
            + name
            + fault
            + ", but it needs an entry for each of "
            + ranks
            + " ranks.");
  }

  private int countOf(int rank) {
    return table == null ? count : table.counts[rank];
  }

  private Layout layoutOf(int rank) {
    if (table == null || table.layouts == null) return layout;
    return table.counts[rank] == 0 ? layout : table.layouts[rank];
  }

  /** The bytes in {@code ranks} blocks of primitive elements. */
  long size(int ranks) {
    long bytes = 0;
    for (int rank = 0; rank < ranks; rank++) bytes += countOf(rank) * layoutOf(rank).size;
    return bytes;
  }

  /** Whether the blocks are of objects. */
  boolean holdsObjects(int ranks) {
    if (table == null || table.layouts == null) return layout.element == Element.OBJECT;
    boolean any = buffer instanceof Object[];
    for (int rank = 0; rank < ranks; rank++) {
      any |= table.layouts[rank] != null && table.layouts[rank].element == Element.OBJECT;
    }
    return any;
  }

  /**
   * Stages primitive elements as the input or the output, with any table, and returns the object to
   * pass.
   */
  Object stage(Call call, boolean written, int ranks) {
    if (table != null) return stageByTable(call, written, ranks);
    return stage(call, written, buffer, count, layout, (long) count * ranks);
  }

  /** The table has for each block its count, its displacement, and its own layout or else zero. */
  private Object stageByTable(Call call, boolean written, int ranks) {
    LongBuffer rows = call.desk.table(written, 3 * ranks);
    Element unit = buffer instanceof Buffer nio ? Element.ofBuffer(nio) : null;
    Layout[] layouts = table.layouts;
    Layout latest = null;
    int items = 0;
    long reach = 0;
    for (int rank = 0; rank < ranks; rank++) {
      int each = table.counts[rank];
      long displacement = table.displacements[rank];
      Layout of = layouts == null || each == 0 ? layout : layouts[rank];
      if (each > 0 && of.size > 0) {
        // Staging checks the buffer's class against a layout, and the last one staged stands.
        if (latest != null && of != latest) stage(call, written, buffer, items, latest, 0);
        latest = of;
        items = each;
        reach = Math.max(reach, displacement + each);
      }
      if (layouts != null) displacement *= (unit == null ? of.element : unit).size;
      rows.put(3 * rank, each).put(3 * rank + 1, displacement);
      rows.put(3 * rank + 2, layouts == null ? 0 : of.handle);
    }
    if (latest == null) return stage(call, written, null, 0, layout, 0);
    return stage(call, written, buffer, items, latest, reach);
  }

  private Object stage(Call call, boolean written, Object from, int items, Layout of, long reach) {
    return written
        ? call.output(from, offset, items, of)
        : call.input(from, offset, items, of, reach);
  }

  /** The objects of each of {@code ranks} blocks, all of which lie inside the array. */
  ObjectBuffer[] objects(Call call, int ranks) {
    ObjectBuffer[] blocks = new ObjectBuffer[ranks];
    boolean varies = table != null && table.layouts != null;
    long extent = varies ? 1 : layout.isDense() ? layout.size : layout.bounds(call).extent();
    Layout shared = varies ? null : layout.shared(call);
    for (int rank = 0; rank < ranks; rank++) {
      Layout of = varies ? layoutOf(rank).shared(call) : shared;
      if (of.element != Element.OBJECT && countOf(rank) > 0 && of.size > 0) {
        throw Operands.mismatch(call, buffer, of.element);
      }
      long displacement = table == null ? (long) rank * count : table.displacements[rank];
      blocks[rank] =
          ObjectBuffer.of(call, buffer, offset + displacement * extent, countOf(rank), of);
      blocks[rank].checkBounds();
    }
    return blocks;
  }
}
