package mpi;

import mpjdev.Blocks;
import mpjdev.Call;
import mpjdev.Collective;
import mpjdev.Reduction;
import mpjdev.UserOperation;

/**
 * An operation for reductions: a predefined one such as {@link MPI#SUM}, or the program's own. It
 * holds no native memory, so it need not be freed.
 */
public class Op implements AutoCloseable {
  /** The engine's number for a predefined operation, or {@link Reduction#USER}. */
  final int code;

  private final String name;
  private final boolean commutes;

  /** Null for a user's operation, which is bound to each call's datatype. */
  private final Reduction predefined;

  /** Null for a predefined operation, and after {@link #Free}. */
  private User_function function;

  private record Bound(User_function function, Datatype type) implements UserOperation.Function {
    @Override
    public void apply(Object in, Object inout, int offset, int count) {
      function.Call(in, offset, inout, offset, count, type);
    }
  }

  Op(String name, int code) {
    this.name = name;
    this.code = code;
    commutes = true;
    predefined = new Reduction(code, null, true);
  }

  /**
   * Defines an operation.
   *
   * @param function its code
   * @param commute whether operands may be swapped; if not, they are combined in rank order
   */
  public Op(User_function function, boolean commute) {
    if (function == null) {
      throw Call.refused("Op", Environment.SCOPE, MPI.ERR_ARG, "the function is null.");
    }
    Environment.query("Op");
    this.function = function;
    name = function.getClass().getName();
    code = Reduction.USER;
    commutes = commute;
    predefined = null;
  }

  /** What an operation argument does to items of {@code type}. */
  static Reduction reduction(Call call, Op op, Datatype type) {
    if (op != null && op.predefined != null) return op.predefined;
    User_function function = op == null ? null : op.function;
    if (function == null) throw call.error(MPI.ERR_OP, "the operation is null or has been freed.");
    return new Reduction(op.code, new Bound(function, type), op.commutes);
  }

  /**
   * Sets each item of {@code inoutbuf} to the item of {@code inbuf} combined with it. No other rank
   * takes part.
   *
   * @param inbuf the left operands
   * @param inoffset first element, as an array index
   * @param inoutbuf the right operands, and the results
   * @param inoutoffset first element, as an array index
   * @param count number of {@code type} items
   * @param type layout of one item
   */
  public void Reduce_local(
      Object inbuf, int inoffset, Object inoutbuf, int inoutoffset, int count, Datatype type) {
    Blocks in = CollectiveComm.blocks(inbuf, inoffset, count, type);
    Blocks inout = CollectiveComm.blocks(inoutbuf, inoutoffset, count, type);
    try (Call call = Environment.call("Reduce_local")) {
      Reduction reduction = reduction(call, this, type);
      Collective.REDUCE_LOCAL.start(call, MPI.COMM_WORLD.members(), in, inout, reduction, 0);
    }
  }

  /**
   * Says whether operands may be swapped.
   *
   * @return true for every predefined reduction
   */
  public boolean Is_commutative() {
    Environment.query("Is_commutative");
    return commutes;
  }

  /** Ends the use of an operation that the program defined. Pending reductions are not affected. */
  public void Free() {
    Environment.query("Op.Free");
    function = null;
  }

  /** The same as {@link #Free}. */
  public void free() {
    Free();
  }

  /** The same as {@link #Free}. */
  @Override
  public void close() {
    Free();
  }

  /** Does nothing: there is nothing to release. */
  @Override
  @SuppressWarnings({"deprecation", "removal"})
  public void finalize() {}

  @Override
  public String toString() {
    return name;
  }
}
