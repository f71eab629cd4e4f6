package mpjdev;

/**
 * The collective calls, in the order of the engine's {@code Call}. Each says which ranks' buffers
 * it looks at, since Java must leave the others alone.
 */
public enum Collective {
  REDUCE_LOCAL(Side.ONE, Side.ONE),
  BARRIER(Side.NONE, Side.NONE),
  BCAST(Side.ONE_AT_ROOT, Side.ONE_AWAY),
  GATHER(Side.ONE, Side.EACH_AT_ROOT),
  GATHERV(Side.ONE, Side.EACH_AT_ROOT),
  SCATTER(Side.EACH_AT_ROOT, Side.ONE),
  SCATTERV(Side.EACH_AT_ROOT, Side.ONE),
  ALLGATHER(Side.ONE, Side.EACH),
  ALLGATHERV(Side.ONE, Side.EACH),
  ALLTOALL(Side.EACH, Side.EACH),
  ALLTOALLV(Side.EACH, Side.EACH),
  ALLTOALLW(Side.EACH, Side.EACH),
  REDUCE(Side.ONE, Side.ONE_AT_ROOT),
  ALLREDUCE(Side.ONE, Side.ONE),
  REDUCE_SCATTER(Side.ONE, Side.ONE),
  REDUCE_SCATTER_BLOCK(Side.ONE, Side.ONE),
  SCAN(Side.ONE, Side.ONE),
  EXSCAN(Side.ONE, Side.ONE),
  NEIGHBOR_ALLGATHER(Side.ONE, Side.EACH),
  NEIGHBOR_ALLGATHERV(Side.ONE, Side.EACH),
  NEIGHBOR_ALLTOALL(Side.EACH, Side.EACH),
  NEIGHBOR_ALLTOALLV(Side.EACH, Side.EACH),
  NEIGHBOR_ALLTOALLW(Side.EACH, Side.EACH);

  /** What the root of a call on an intercommunicator passes as {@code root}. */
  public static final int ROOT = -4;

  /** How many blocks a buffer argument has, and on which ranks. */
  private enum Side {
    NONE,
    ONE,
    ONE_AT_ROOT,
    ONE_AWAY,
    EACH,
    EACH_AT_ROOT;

    boolean isAtRoot() {
      return this == ONE_AT_ROOT || this == EACH_AT_ROOT;
    }
  }

  /**
   * A communicator, as far as Java needs to know it.
   *
   * @param comm the handle of its context
   * @param rank this process's rank in the local group
   * @param size the size of the local group
   * @param remoteSize the size of the remote group, or zero if there is none
   */
  public record Members(long comm, int rank, int size, int remoteSize) {
    boolean isInter() {
      return remoteSize > 0;
    }
  }

  private final Side sends;
  private final Side receives;

  Collective(Side sends, Side receives) {
    this.sends = sends;
    this.receives = receives;
  }

  /** Whether each receiver gets a block of its own. */
  boolean sendsEach() {
    return sends == Side.EACH;
  }

  private boolean isRooted() {
    return sends.isAtRoot() || receives.isAtRoot();
  }

  /** How many blocks of the send buffer this rank looks at. */
  int sent(Members members, int root) {
    return blocks(sends, members, root);
  }

  /** The same of the receive buffer. */
  int received(Members members, int root, boolean inPlace) {
    return this == EXSCAN && members.rank == 0 && !inPlace ? 0 : blocks(receives, members, root);
  }

  private int blocks(Side side, Members members, int root) {
    int peers = members.isInter() ? members.remoteSize : members.size;
    if (!isRooted()) {
      return side == Side.EACH ? peers : side == Side.ONE ? 1 : 0;
    }
    boolean isRoot = root == (members.isInter() ? ROOT : members.rank);
    if (side.isAtRoot()) return !isRoot ? 0 : side == Side.EACH_AT_ROOT ? peers : 1;
    boolean dealsWithRoot = root >= 0 && root < peers && !(isRoot && side == Side.ONE_AWAY);
    return dealsWithRoot ? 1 : 0;
  }

  /**
   * Starts the call, and finishes it if {@code call} waits.
   *
   * @param reduction null unless the call is one
   * @return null if the call is complete
   */
  public Operation start(
      Call call, Members members, Blocks send, Blocks receive, Reduction reduction, int root) {
    int sent = sent(members, root);
    boolean inPlace = sent > 0 && send.isInPlace();
    int received = received(members, root, inPlace);
    if (received > 0 && receive.isInPlace()) received = 0;
    if (inPlace) sent = 0;
    if (sent > 0) send.check(call, sent);
    if (sent > 0 && this == BCAST) send = send.uncut();
    if (received > 0) receive.check(call, received);

    Invocation invocation = new Invocation(call, ordinal());
    ObjectBuffer[] incoming = null;
    if (received > 0 && receive.holdsObjects(received)) incoming = receive.objects(call, received);
    if (reduction != null && sent + received > 0) {
      invocation.reduceWith(reduction, sent > 0 ? send : receive);
    }
    if (sent > 0 && send.holdsObjects(sent)) {
      ObjectBuffer[] outgoing = send.objects(call, sent);
      if (this == REDUCE_LOCAL && incoming != null && reduction.function() != null) {
        invocation.combineHere(outgoing[0], incoming[0]);
        return null;
      }
      invocation.input(outgoing);
    } else if (sent > 0) {
      invocation.input(send, sent);
    } else if (inPlace && incoming != null && !members.isInter() && mayBeInPlace()) {
      int own = incoming.length == 1 ? 0 : members.rank;
      invocation.input(sends == Side.EACH ? incoming : new ObjectBuffer[] {incoming[own]});
      if (reduction == null) invocation.aftermath().keep(own);
      if (this == EXSCAN && members.rank == 0) incoming = new ObjectBuffer[0];
    }
    if (incoming != null) invocation.output(incoming);
    else if (received > 0) invocation.output(receive, received);
    call.noteCollective(send, sent, receive, received, isRooted() ? root : ObservedCall.NONE);
    return invocation.start(members.comm, root);
  }

  private boolean mayBeInPlace() {
    return !sends.isAtRoot() && this != REDUCE_LOCAL;
  }

  /**
   * As {@link #start}, for a reduction of which each rank gets its share of the items.
   *
   * @param send the vector, whose count is ignored
   * @param receive room for this rank's share, whose count is that of every share if they are alike
   * @param shares ignored if they are alike
   */
  public Operation scatter(
      Call call, Members members, Blocks send, Blocks receive, Reduction reduction, int[] shares) {
    long[] bounds = this == REDUCE_SCATTER ? bounds(call, shares, members.size) : null;
    int own = bounds == null ? receive.count() : shares[members.rank];
    if (own < 0) throw negative(call, "count", own);
    long first = bounds == null ? (long) own * members.rank : bounds[members.rank];
    long total = bounds == null ? (long) own * members.size : bounds[members.size];
    boolean inPlace = send.isInPlace();
    if (receive.isInPlace() || inPlace && members.isInter()) {
      throw call.error(ErrorClass.BUFFER, "IN_PLACE cannot stand for this buffer. Pass a buffer.");
    }
    Blocks vector = (inPlace ? receive : send).withCount((int) Math.min(total, Integer.MAX_VALUE));
    Blocks share = receive.withCount(own);
    vector.check(call, 1);

    Invocation invocation = new Invocation(call, ordinal());
    invocation.reduceWith(reduction, vector);
    if (vector.holdsObjects(1)) {
      ObjectBuffer[] incoming = share.objects(call, 1);
      invocation.input(vector.objects(call, 1));
      invocation.output(incoming);
      invocation.aftermath().takeShareFrom((int) (first * vector.layout().size));
    } else {
      invocation.input(vector, 1);
      invocation.output(share, 1);
      invocation.cutAt(bounds);
    }
    call.noteCollective(vector, 1, share, 1, ObservedCall.NONE);
    return invocation.start(members.comm, 0);
  }

  /** The item at which each rank's share starts, and that at which the last ends. */
  private static long[] bounds(Call call, int[] shares, int size) {
    Blocks.checkLength(call, "counts", shares == null ? -1 : shares.length, size);
    long[] bounds = new long[size + 1];
    for (int rank = 0; rank < size; rank++) {
      if (shares[rank] < 0) throw negative(call, "the count for rank " + rank, shares[rank]);
      bounds[rank + 1] = bounds[rank] + shares[rank];
    }
    return bounds;
  }

  private static RuntimeException negative(Call call, String what, int count) {
    return call.error(ErrorClass.COUNT, what + " is " + count + ", but it cannot be negative.");
  }
}
