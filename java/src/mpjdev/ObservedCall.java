package mpjdev;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.WeakHashMap;

/** A call that keeps the notes that a plain one ignores, and tells of its start and its end. */
public final class ObservedCall extends Call {
  /** A peer, a tag or a count that the call does not have. */
  public static final int NONE = -1;

  /** The sends and receives that some later call will complete. */
  private static final Map<Operation, Transfer> PENDING =
      Collections.synchronizedMap(new WeakHashMap<>());

  /** What the API shows its listeners of this call. */
  public Object view;

  private final Observer[] audience;
  private final Recorder recorder;
  private final Scope origin;
  private final long start;
  private long end;

  private int peer = NONE;
  private int tag = NONE;
  private int count = NONE;
  private long bytesOut;
  private long bytesIn;
  private Throwable failure;
  private int errorClass;

  /** The sizes of the buffers last staged. They count only if the call says that they move. */
  private long inputSize;

  private long outputSize;
  private boolean moves;

  private final List<Transfer> open = new ArrayList<>();
  private final List<Transfer> messages = new ArrayList<>();

  ObservedCall(String name, Scope scope, boolean waits, Observer[] audience, Recorder recorder) {
    super(Desk.current(), name, scope, waits);
    this.audience = audience;
    this.recorder = recorder;
    origin = scope;
    Observers.tell(audience, this, false);
    if (recorder != null) recorder.begin(this);
    start = audience.length == 0 ? 0 : System.nanoTime();
  }

  @Override
  boolean isSimple() {
    return false;
  }

  @Override
  public void close() {
    super.close();
    if (audience.length > 0) end = System.nanoTime();
    for (Transfer transfer : open) {
      // A message that does not fit has still been taken. A wrong type may be either side's fault.
      if (errorClass == ErrorClass.TYPE) transfer.tag = NONE;
      boolean isTaken = errorClass == ErrorClass.TRUNCATE || errorClass == ErrorClass.TYPE;
      settle(transfer, failure == null || isTaken);
      if (transfer.sends && failure == null) count(transfer);
    }
    if (moves && failure == null) {
      bytesOut = inputSize;
      bytesIn = outputSize;
    }
    if (recorder != null) recorder.end(this);
    Observers.tell(audience, this, true);
  }

  @Override
  Object input(Object buffer, int offset, int items, Layout layout, long reach) {
    if (count == NONE) count = items;
    inputSize = items * layout.size;
    return super.input(buffer, offset, items, layout, reach);
  }

  @Override
  public Object input(Parcel parcel, int objects) {
    inputSize = parcel.size();
    return super.input(parcel, objects);
  }

  @Override
  public Object output(Object buffer, int offset, int items, Layout layout) {
    if (count == NONE) count = items;
    outputSize = items * layout.size;
    return super.output(buffer, offset, items, layout);
  }

  @Override
  public Parcel parcel(long address, long size) {
    if (size > 0) outputSize = size;
    return super.parcel(address, size);
  }

  @Override
  public RuntimeException error(int errorClass, String text, Throwable cause) {
    this.errorClass = errorClass;
    try {
      RuntimeException error = super.error(errorClass, text, cause);
      failure = error;
      return error;
    } catch (RuntimeException | Error fromHandler) {
      failure = fromHandler;
      throw fromHandler;
    }
  }

  @Override
  public void noteFailure(Throwable thrown) {
    failure = thrown;
  }

  @Override
  void noteJoined() {
    if (recorder != null) recorder.joined(this);
  }

  @Override
  void notePeer(int rank, int label) {
    peer = rank;
    tag = label;
  }

  @Override
  void noteAccess(int target) {
    peer = target;
    moves = true;
  }

  @Override
  void noteCollective(Blocks send, int sent, Blocks receive, int received, int root) {
    noteAccess(root);
    if (sent > 0 && !send.holdsObjects(sent)) inputSize = send.size(sent);
    if (received > 0) outputSize = receive.holdsObjects(received) ? 0 : receive.size(received);
    Blocks counted = sent > 0 ? send : received > 0 ? receive : null;
    count = counted == null || counted.table() != null ? NONE : counted.count();
  }

  @Override
  void notePosted(long comm, boolean sends, int rank, int label) {
    if (open.isEmpty() && messages.isEmpty()) notePeer(rank, label);
    if (rank == PointToPoint.PROC_NULL) return;
    Transfer transfer = new Transfer(comm, sends, rank, label, sends ? inputSize : 0);
    open.add(transfer);
    if (recorder != null) recorder.post(transfer);
  }

  @Override
  void noteStarted(Operation operation) {
    for (Transfer transfer : open) {
      if (operation != null) PENDING.put(operation, transfer);
      else settle(transfer, true);
      if (transfer.sends) count(transfer);
    }
    open.clear();
  }

  @Override
  void noteResumed(Operation operation) {
    Transfer transfer = PENDING.remove(operation);
    if (transfer != null) open.add(transfer);
  }

  @Override
  void noteOutcome(Outcome outcome) {
    for (Transfer transfer : open) {
      if (!transfer.sends && !outcome.cancelled()) {
        transfer.peer = outcome.source();
        transfer.tag = outcome.tag();
        transfer.bytes = outcome.bytes();
      }
      settle(transfer, !outcome.cancelled());
      if (!outcome.cancelled()) count(transfer);
    }
    open.clear();
  }

  private void settle(Transfer transfer, boolean hadMessage) {
    if (recorder != null) recorder.settle(transfer, hadMessage);
  }

  private void count(Transfer message) {
    if (message.isCounted) return;
    message.isCounted = true;
    if (messages.isEmpty()) notePeer(message.peer, message.tag);
    messages.add(message);
    if (message.sends) bytesOut += message.bytes;
    else bytesIn += message.bytes;
  }

  /** The call's name. */
  public String name() {
    return name;
  }

  /** What the call was made on. */
  public Scope scope() {
    return origin;
  }

  /** The peer of its first message, or else the rank that it names, or {@link #NONE}. */
  public int peer() {
    return peer;
  }

  /** The tag that goes with {@link #peer}, or {@link #NONE}. */
  public int tag() {
    return tag;
  }

  /** The items in its first buffer, or {@link #NONE}. */
  public int count() {
    return count;
  }

  /** The payload that it sent or wrote. */
  public long bytesOut() {
    return bytesOut;
  }

  /** The payload that it received or read. */
  public long bytesIn() {
    return bytesIn;
  }

  /** The sends that it started and the receives that it completed. */
  public List<Transfer> messages() {
    return messages;
  }

  /** When it began, after its observers had been told; zero until then. */
  public long start() {
    return start;
  }

  /** When it ended; zero until then. */
  public long end() {
    return end;
  }

  /** What it throws, or null. */
  public Throwable failure() {
    return failure;
  }
}
