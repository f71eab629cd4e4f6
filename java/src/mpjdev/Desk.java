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
  static final int POCKETED_SHIFT = 8;

  private static final int THREAD = 0;
  private static final int SOURCE = 1;
  private static final int TAG = 2;
  private static final int BYTES = 3;
  private static final int OBJECTS = 4;
  private static final int ELEMENT = 5;
  private static final int CANCELLED = 6;
  private static final int VALUE = 7;
  private static final int TABLES = 20;
  private static final int DELIVERY = 24;
  private static final int POCKET = Pocket.BYTES / Long.BYTES;
  private static final int INPUT_POCKET = 25;
  private static final int OUTPUT_POCKET = INPUT_POCKET + POCKET;
  private static final int SLOTS = OUTPUT_POCKET + 2 * POCKET;

  private static final ThreadLocal<Desk> MINE = new ThreadLocal<>();

  /** An object that only its thread keeps reachable, as the first thread's desk is not. */
  private static final ThreadLocal<Object> LIFE = new ThreadLocal<>();

  static {
    Library.load();
  }

  /** Most ranks make all their calls from this thread, and for it the desk is a constant. */
  private static final Thread FIRST_THREAD = Thread.currentThread();

  private static final Desk FIRST = new Desk(FIRST_THREAD);

  /** The block's address, with {@link #PARKS} set for a virtual thread. */
  final long address;

  private final ByteBuffer block = allocate(SLOTS);
  private final LongBuffer slots = block.asLongBuffer();

  /** Room for the tables of the input and of the output, made when they are first needed. */
  private final LongBuffer[] tables = new LongBuffer[2];

  private Pocket inputPocket;
  private Pocket outputPocket;
  private Nursery nursery;

  private Desk(Thread thread) {
    slots.put(THREAD, thread.getId());
    boolean virtual = thread.getClass().getName().equals("java.lang.VirtualThread");
    address = Operands.address(slots) | (virtual ? PARKS : 0);
  }

  private static ByteBuffer allocate(int slots) {
    return ByteBuffer.allocateDirect(slots * Long.BYTES).order(ByteOrder.nativeOrder());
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
    slots.put(DELIVERY, 0);
    slots.put(operand + 3, origin).put(operand + 4, count).put(operand + 5, layout);
  }

  /** Copies the input's first elements to its pocket, which must have room for them. */
  void fillPocket(Object array, int index, int count) {
    if (count == 1) {
      slots.put(INPUT_POCKET, Pocket.read(array, index));
    } else {
      if (inputPocket == null) inputPocket = pocket(INPUT_POCKET, POCKET);
      inputPocket.fill(array, index, count);
    }
  }

  /** Completes the output's array, after a native method that may have left some of it here. */
  void emptyPocket(Object array) {
    long delivery = slots.get(DELIVERY);
    if (delivery == 0) return;
    slots.put(DELIVERY, 0);
    int index = (int) (delivery >> 32);
    int count = (char) delivery;
    if (count == 1) {
      // The first element to be written starts in the pocket's middle.
      Pocket.write(array, index, slots.get(OUTPUT_POCKET + POCKET));
    } else {
      if (outputPocket == null) outputPocket = pocket(OUTPUT_POCKET, 2 * POCKET);
      outputPocket.empty((char) (delivery >> 16), array, index, count);
    }
  }

  private Pocket pocket(int slot, int length) {
    return new Pocket(block.slice(slot * Long.BYTES, length * Long.BYTES).order(block.order()));
  }

  /** Room for the table of the input or of the output, which the caller is to fill. */
  LongBuffer table(boolean ofOutput, int length) {
    int side = ofOutput ? 1 : 0;
    LongBuffer room = tables[side];
    if (room == null || room.capacity() < length) {
      room = tables[side] = allocate(2 * length + 1).asLongBuffer();
      slots.put(TABLES + 2 * side, Operands.address(room));
    }
    slots.put(TABLES + 2 * side + 1, length);
    return room;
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

  /** Only the desk's own thread may ask. */
  Nursery nursery() {
    if (nursery == null) {
      nursery = new Nursery();
      Object life = new Object();
      LIFE.set(life);
      Reaper.watch(life, nursery);
    }
    return nursery;
  }
}
