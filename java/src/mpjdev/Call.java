package mpjdev;

import java.lang.ref.Reference;

/**
 * One call of the API, from entry to return. Every call goes through one:
 *
 * <pre>{@code
 * try (Call call = Call.waiting("Bcast", scope)) {
 *   call.await(someNative(call, call.desk(), call.input(buf, offset, count, layout)));
 * }
 * }</pre>
 *
 * <p>A native method that starts an operation returns {@link #COMPLETE} with the outcome on the
 * desk, or else a request. The same method serves a blocking call and a nonblocking one.
 *
 * <p>This is also the one hook of listeners, profiles and traces. While there are none, {@link
 * ObservedCall} is not even loaded, so the JIT compiles the {@code note} methods to nothing.
 */
public class Call implements AutoCloseable {
  /** What a native method returns in place of a request when there is nothing to wait for. */
  public static final long COMPLETE = 0;

  /** What a call is made on, which decides how its errors look and what becomes of them. */
  public interface Scope {
    /** The exception to throw. {@code text} continues a sentence that names the call. */
    RuntimeException failure(String call, int errorClass, String text, Throwable cause);

    /** What a trace calls it; null if it is nothing in particular. */
    default String subject() {
      return null;
    }
  }

  /** Null while nobody observes. A thread that reads it late misses a call, and no more. */
  static Observers observers;

  /** Whether {@link FreedOperations} has any. It stands here to spare loading that class. */
  static boolean anyIsFreed;

  final Desk desk;
  final String name;
  private Scope scope;
  private boolean waits;

  /** Native code sees only these layouts' handles, which die with them unless predefined. */
  private Layout inputLayout;

  private Layout outputLayout;
  private Object inputMemory;
  private Parcel parcels;

  Call(Desk desk, String name, Scope scope, boolean waits) {
    this.desk = desk;
    this.name = name;
    this.scope = scope;
    this.waits = waits;
  }

  /** Begins a call that returns when its work is done. */
  public static Call waiting(String name, Scope scope) {
    return begin(name, scope, true);
  }

  /** Begins a call that only starts or tests an operation. */
  public static Call immediate(String name, Scope scope) {
    return begin(name, scope, false);
  }

  private static Call begin(String name, Scope scope, boolean waits) {
    Observers current = observers;
    if (current != null) return current.begin(name, scope, waits);
    // With nothing between its allocation and its fields, a call needs no write barriers.
    Desk desk = Desk.current();
    return new Call(desk, name, scope, waits);
  }

  /** Stands for the whole of a call that only reads or writes a field, and has not failed. */
  public static void query(String name, Scope scope) {
    Observers current = observers;
    if (current != null) current.query(name, scope);
  }

  /** Stands for the whole of a call that fails at once, and gives its exception. */
  public static RuntimeException refused(String name, Scope scope, int errorClass, String text) {
    try (Call call = immediate(name, scope)) {
      return call.error(errorClass, text);
    }
  }

  /** Begins a phase of this thread, and returns what ends it; or null if nothing is traced. */
  public static Runnable phase(String name) {
    Observers current = observers;
    return current == null || current.recorder == null ? null : current.recorder.phase(name);
  }

  /** Begins a call of the same name and scope, on a thread that does work for this one. */
  Call another() {
    return new Call(Desk.current(), name, scope, true);
  }

  /** Turns to another scope, as a call on several requests does with each. */
  public Call within(Scope other) {
    scope = other;
    return this;
  }

  boolean sharesScope(Call other) {
    return scope == other.scope;
  }

  /** Makes the rest of the call not wait, now that it has something to return. */
  public void testing() {
    waits = false;
  }

  /** Whether the call returns only when its work is done. */
  public boolean waits() {
    return waits;
  }

  /** Whether the call waits, is on a thread that never parks, and has no use for notes. */
  boolean isSimple() {
    return waits && (desk.address & Desk.PARKS) == 0;
  }

  /** The desk argument of a native method. */
  public long desk() {
    return desk.address | (waits ? Desk.WAITS : 0);
  }

  /**
   * Stages a buffer that the operation reads, and returns the object to pass for it. Objects are
   * encoded here, which runs user code, so stage this before the output.
   */
  public final Object input(Object buffer, int offset, int count, Layout layout) {
    return input(buffer, offset, count, layout, count);
  }

  /** The same, for blocks of {@code count} items that together {@code reach} over so many. */
  Object input(Object buffer, int offset, int count, Layout layout, long reach) {
    if (!layout.isDense()) inputLayout = layout;
    if (layout.element == Element.OBJECT) {
      Parcel parcel = parcel();
      ObjectBuffer objects = ObjectBuffer.of(this, buffer, offset, count, layout);
      // An empty message has no bytes, so that it fits a receive of any type.
      return input(parcel, objects.capacity() == 0 ? 0 : objects.encode(parcel));
    }
    inputMemory = Operands.stage(this, Desk.INPUT, buffer, offset, count, layout, reach, null);
    return inputMemory;
  }

  /** Stages {@code objects} encoded objects as the input. The native method empties the parcel. */
  public Object input(Parcel parcel, int objects) {
    desk.stageMemory(Desk.INPUT, Desk.PARCEL, parcel.address(), 0);
    desk.stageItems(Desk.INPUT, 0, objects, 0);
    return null;
  }

  /** Stages a buffer that the operation writes, and returns the object to pass for it. */
  public Object output(Object buffer, int offset, int count, Layout layout) {
    if (!layout.isDense()) outputLayout = layout;
    if (layout.element == Element.OBJECT) {
      desk.stageMemory(Desk.OUTPUT, Desk.PARCEL, 0, 0);
      desk.stageItems(Desk.OUTPUT, 0, count, 0);
      return null;
    }
    return Operands.stage(this, Desk.OUTPUT, buffer, offset, count, layout, 0, inputMemory);
  }

  /** Stages an output that takes a message of any type and length, and leaves it in a parcel. */
  Object outputAnything() {
    desk.stageMemory(Desk.OUTPUT, Desk.PACKED_PARCEL, 0, 0);
    return null;
  }

  /** An empty parcel, which is freed when this call ends. */
  public Parcel parcel() {
    return parcel(0, 0);
  }

  /** Takes charge of a parcel of {@code size} bytes that a native method has made. */
  public Parcel parcel(long address, long size) {
    parcels = new Parcel(this, address, size, parcels);
    return parcels;
  }

  /** Finishes the operation that a native method of a waiting call has started. */
  public Outcome await(long request) {
    if (request != COMPLETE) Operation.awaitParked(this, request);
    return desk.outcome();
  }

  /** The exception for an error in this call. */
  public RuntimeException error(int errorClass, String text) {
    return error(errorClass, text, null);
  }

  /** The exception for an error in this call that {@code cause} led to. */
  public RuntimeException error(int errorClass, String text, Throwable cause) {
    return scope.failure(name, errorClass, text, cause);
  }

  /** {@code value}, which is an error unless an int holds it. */
  public int toInt(String what, long value) {
    if (value == (int) value) return (int) value;
    throw error(ErrorClass.COUNT, what + " would be " + value + ", which an int cannot hold.");
  }

  /**
   * The call is about to throw something that did not come from its own {@link #error}; or nothing
   * after all, if this is null.
   */
  public void noteFailure(Throwable thrown) {}

  /** The rank has joined its job. */
  void noteJoined() {}

  /** The call concerns this rank and tag, but moves no message. */
  void notePeer(int rank, int tag) {}

  /** The staged buffers go to, or come from, a rank's window or a file. */
  void noteAccess(int target) {}

  /** The call is collective, and has staged so many blocks of each argument. */
  void noteCollective(Blocks send, int sent, Blocks receive, int received, int root) {}

  /** The call is about to post a send of the staged input, or a receive. */
  void notePosted(long comm, boolean sends, int rank, int tag) {}

  /** What it has posted goes on as {@code operation}, or is complete if that is null. */
  void noteStarted(Operation operation) {}

  /** The call takes over what an earlier one has started. */
  void noteResumed(Operation operation) {}

  /** What it has posted or taken over is complete. */
  void noteOutcome(Outcome outcome) {}

  /** Called by the bridge, with no lock held. */
  private Void raise(int errorClass, String text) {
    throw error(errorClass, text);
  }

  @Override
  public void close() {
    for (; parcels != null; parcels = parcels.earlier) parcels.free();
    Reference.reachabilityFence(inputLayout);
    Reference.reachabilityFence(outputLayout);
    if (anyIsFreed) FreedOperations.deliver();
  }
}
