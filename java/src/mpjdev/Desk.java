package mpjdev;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.LongBuffer;

/**
 * One thread's block of native memory, through which it passes numbers to and from the bridge. The
 * other half of the layout is in {@code desk.rs}.
 */
final class Desk {
  static final int WAITS = 1;
  static final int PARKS = 2;

  static final int INPUT = 8;
  static final int OUTPUT = 14;
  static final int DIRECT = 16;
  static final int PARCEL = 17;
  static final int PACKED_PARCEL = 18;
  static final int SAME_ARRAY = 32;
  static final int POCKETED = 64;

  private static final int THREAD = 0;
  private static final int SOURCE = 1;
  private static final int TAG = 2;
  private static final int BYTES = 3;
  private static final int OBJECTS = 4;
  private static final int ELEMENT = 5;
  private static final int CANCELLED = 6;
  private static final int VALUE = 7;
  private static final int TABLES = 20;
  private static final int INPUT_ELEMENT = 24;
  private static final int OUTPUT_ELEMENT = 25;
  private static final int OUTPUT_PLACE = 26;
  private static final int SLOTS = 27;

  private static final ThreadLocal<Desk> MINE = new ThreadLocal<>();

  static {
    Library.load();
  }

  /** Most ranks make all their calls from this thread, which so finds its desk as a constant. */
  private static final Thread FIRST_THREAD = Thread.currentThread();

  private static final Desk FIRST = new Desk(FIRST_THREAD);

  /** The block's address, with {@link #PARKS} set for a virtual thread. */
  final long address;

  private final LongBuffer slots;

  /** Room for the tables of the input and of the output, made when they are first needed. */
  private final LongBuffer[] tables = new LongBuffer[2];

  private Nursery nursery;

  private Desk(Thread thread) {
    slots = allocate(SLOTS);
    slots.put(THREAD, thread.getId());
    boolean virtual = thread.getClass().getName().equals("java.lang.VirtualThread");
    address = Operands.address(slots) | (virtual ? PARKS : 0);
  }

  private static LongBuffer allocate(int slots) {
    return ByteBuffer.allocateDirect(slots * Long.BYTES)
        .order(ByteOrder.nativeOrder())
        .asLongBuffer();
  }

  /** The calling thread's desk. */
  static Desk current() {
    if (Thread.currentThread() == FIRST_THREAD) return FIRST;
    Desk desk = MINE.get();
    if (desk == null) {
      desk = new Desk(Thread.currentThread());
      MINE.set(desk);
    }
    return desk;
  }

  /** Says where the buffer {@link #INPUT} or {@link #OUTPUT} lies. */
  void stageMemory(int operand, long storage, long base, long size) {
    slots.put(operand, storage).put(operand + 1, base).put(operand + 2, size);
  }

  /** Says which items of it are meant. */
  void stageItems(int operand, long origin, int count, long layout) {
    // An error of the JVM's own may have kept an earlier call from emptying the pocket.
    slots.put(OUTPUT_PLACE, 0);
    slots.put(operand + 3, origin).put(operand + 4, count).put(operand + 5, layout);
  }

  /** Gives the one element of an input that is {@link #POCKETED}. */
  void fillPocket(Object array, int index) {
    slots.put(INPUT_ELEMENT, Pocket.read(array, index));
  }

  /**
   * Completes the output's array, after a native method that may have left an element of it here.
   */
  void emptyPocket(Object array) {
    long place = slots.get(OUTPUT_PLACE);
    if (place == 0) return;
    slots.put(OUTPUT_PLACE, 0);
    Pocket.write(array, place - 1, slots.get(OUTPUT_ELEMENT));
  }

  /** Gives the table of the input, which is side 0, or of the output. */
  void stageTable(int side, long[] table) {
    LongBuffer room = tables[side];
    if (room == null || room.capacity() < table.length) {
      room = tables[side] = allocate(2 * table.length + 1);
      slots.put(TABLES + 2 * side, Operands.address(room));
    }
    for (int i = 0; i < table.length; i++) room.put(i, table[i]);
    slots.put(TABLES + 2 * side + 1, table.length);
  }

  /** The outcome of the operation that this thread has just completed. */
  Outcome outcome() {
    return new Outcome(
        (int) slots.get(SOURCE),
        (int) slots.get(TAG),
        slots.get(BYTES),
        (int) slots.get(OBJECTS),
        (int) slots.get(ELEMENT),
        slots.get(CANCELLED) != 0,
        slots.get(VALUE));
  }

  Nursery nursery() {
    if (nursery == null) {
      nursery = new Nursery();
      Reaper.watch(this, nursery);
    }
    return nursery;
  }
}
