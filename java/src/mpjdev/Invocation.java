package mpjdev;

import java.lang.ref.Reference;

/**
 * The arguments of one collective call on their way to the bridge. Give the input before the
 * output, since encoding it runs user code that may use the desk.
 */
final class Invocation {
  // The bits of `form`, whose low two bytes are the numbers of the call and of the operation.
  private static final int INPUT = 1 << 16;
  private static final int OUTPUT = 1 << 17;
  private static final int COMMUTES = 1 << 18;
  private static final int FAILED = 1 << 19;
  private static final int PLAIN = 1 << 20;
  private static final int INPUT_TABLE = 1 << 21;
  private static final int OUTPUT_TABLE = 1 << 22;

  private final Call call;
  private int form;
  private Object input;
  private Object output;
  private UserOperation function;
  private Aftermath aftermath;

  /** The tables name layouts by their handles, which die with them. */
  private Blocks.Table sendTable;

  private Blocks.Table receiveTable;

  Invocation(Call call, int kind) {
    this.call = call;
    form = kind;
  }

  Aftermath aftermath() {
    if (aftermath == null) aftermath = new Aftermath();
    return aftermath;
  }

  /** Makes the call a reduction of operands like {@code vector}. */
  void reduceWith(Reduction reduction, Blocks vector) {
    form |= formOf(reduction);
    if (reduction.function() != null) {
      function = new UserOperation(call, reduction.function(), vector, aftermath());
    }
  }

  /** The form of a predefined reduction that has an input. */
  static int plainForm(Collective kind, Reduction reduction, boolean hasOutput) {
    return kind.ordinal() | formOf(reduction) | PLAIN | INPUT | (hasOutput ? OUTPUT : 0);
  }

  private static int formOf(Reduction reduction) {
    return reduction.code() << 8 | (reduction.commutes() ? COMMUTES : 0);
  }

  /** Applies the user's operation to objects that need not travel. */
  void combineHere(ObjectBuffer in, ObjectBuffer inout) {
    inout.scatter(function.combine(call, in.gather(), inout.gather()));
  }

  void input(Blocks blocks, int ranks) {
    input = blocks.stage(call, false, ranks);
    sendTable = blocks.table();
    form |= sendTable == null ? INPUT : INPUT | INPUT_TABLE;
  }

  void input(ObjectBuffer[] blocks) {
    stageInputTable(aftermath().stageInput(call, blocks));
    form |= INPUT | (aftermath.hasFailed() ? FAILED : 0);
  }

  /** Says at which items each rank's share of the input starts and ends, unless that is null. */
  void cutAt(long[] bounds) {
    stageInputTable(bounds);
  }

  void output(Blocks blocks, int ranks) {
    output = blocks.stage(call, true, ranks);
    receiveTable = blocks.table();
    form |= receiveTable == null ? OUTPUT : OUTPUT | OUTPUT_TABLE;
  }

  void output(ObjectBuffer[] blocks) {
    call.desk.stageMemory(Desk.OUTPUT, Desk.PARCEL, 0, 0);
    aftermath().expect(blocks);
    form |= OUTPUT;
  }

  private void stageInputTable(long[] table) {
    if (table == null) return;
    call.desk.table(false, table.length).put(0, table);
    form |= INPUT_TABLE;
  }

  /** Starts the call, and finishes it if it waits. Returns null if it is complete. */
  Operation start(long comm, int root) {
    if (aftermath == null) form |= PLAIN;
    long request = start(call, call.desk(), comm, form, root, input, output, function);
    if (output != null) call.desk.emptyPocket(output);
    Reference.reachabilityFence(sendTable);
    Reference.reachabilityFence(receiveTable);
    if (!call.waits()) return Operation.of(call, request, aftermath);
    if (aftermath != null) aftermath.deliver(call, call.await(request));
    else if (request != Call.COMPLETE) call.await(request);
    return null;
  }

  private static native long start(
      Call call,
      long desk,
      long comm,
      int form,
      int root,
      Object input,
      Object output,
      UserOperation function);
}
