package mpi;

import mpjdev.Blocks;
import mpjdev.Call;
import mpjdev.Collective;
import mpjdev.Layout;
import mpjdev.Reduction;
import mpjdev.Scalar;

/** The reductions of {@link Comm}. */
abstract class ReducingComm extends AllToAllComm {
  ReducingComm(String name) {
    super(name);
  }

  /**
   * Combines all ranks' items one by one, and gives the root the results.
   *
   * @param sendbuf this rank's items, or {@link MPI#IN_PLACE} at the root
   * @param sendoffset first element, as an array index
   * @param recvbuf room for the results; ignored away from the root
   * @param recvoffset first element, as an array index
   * @param count number of {@code type} items
   * @param type layout of one item
   * @param op how to combine them
   * @param root rank of the root; in its own group of an intercommunicator, {@link MPI#ROOT} or
   *     {@link MPI#PROC_NULL}
   */
  public void Reduce(
      Object sendbuf,
      int sendoffset,
      Object recvbuf,
      int recvoffset,
      int count,
      Datatype type,
      Op op,
      int root) {
    reduce(
        waiting("Reduce"),
        Collective.REDUCE,
        sendbuf,
        sendoffset,
        recvbuf,
        recvoffset,
        count,
        type,
        op,
        root);
  }

  /**
   * Starts {@link #Reduce}. Leave the buffers alone until the request completes.
   *
   * @param sendbuf this rank's items, or {@link MPI#IN_PLACE} at the root
   * @param sendoffset first element, as an array index
   * @param recvbuf room for the results; ignored away from the root
   * @param recvoffset first element, as an array index
   * @param count number of {@code type} items
   * @param type layout of one item
   * @param op how to combine them
   * @param root rank of the root; in its own group of an intercommunicator, {@link MPI#ROOT} or
   *     {@link MPI#PROC_NULL}
   * @return a request to complete with {@link Request#Wait} or {@link Request#Test}
   */
  public Request Ireduce(
      Object sendbuf,
      int sendoffset,
      Object recvbuf,
      int recvoffset,
      int count,
      Datatype type,
      Op op,
      int root) {
    return reduce(
        immediate("Ireduce"),
        Collective.REDUCE,
        sendbuf,
        sendoffset,
        recvbuf,
        recvoffset,
        count,
        type,
        op,
        root);
  }

  /**
   * As {@link #Reduce}, but every rank gets the results, with the very same bits.
   *
   * @param sendbuf this rank's items, or {@link MPI#IN_PLACE} if they are in {@code recvbuf}
   * @param sendoffset first element, as an array index
   * @param recvbuf room for the results
   * @param recvoffset first element, as an array index
   * @param count number of {@code type} items
   * @param type layout of one item
   * @param op how to combine them
   */
  public void Allreduce(
      Object sendbuf,
      int sendoffset,
      Object recvbuf,
      int recvoffset,
      int count,
      Datatype type,
      Op op) {
    reduce(
        waiting("Allreduce"),
        Collective.ALLREDUCE,
        sendbuf,
        sendoffset,
        recvbuf,
        recvoffset,
        count,
        type,
        op,
        0);
  }

  /**
   * Starts {@link #Allreduce}. Leave the buffers alone until the request completes.
   *
   * @param sendbuf this rank's items, or {@link MPI#IN_PLACE} if they are in {@code recvbuf}
   * @param sendoffset first element, as an array index
   * @param recvbuf room for the results
   * @param recvoffset first element, as an array index
   * @param count number of {@code type} items
   * @param type layout of one item
   * @param op how to combine them
   * @return a request to complete with {@link Request#Wait} or {@link Request#Test}
   */
  public Request Iallreduce(
      Object sendbuf,
      int sendoffset,
      Object recvbuf,
      int recvoffset,
      int count,
      Datatype type,
      Op op) {
    return reduce(
        immediate("Iallreduce"),
        Collective.ALLREDUCE,
        sendbuf,
        sendoffset,
        recvbuf,
        recvoffset,
        count,
        type,
        op,
        0);
  }

  /**
   * Combines all ranks' items one by one, and deals out the results in rank order.
   *
   * @param sendbuf this rank's items, or {@link MPI#IN_PLACE} if they are in {@code recvbuf}
   * @param sendoffset first element, as an array index
   * @param recvbuf room for this rank's results
   * @param recvoffset first element, as an array index
   * @param recvcounts number of results for each rank; the input has their sum
   * @param type layout of one item
   * @param op how to combine them
   */
  public void Reduce_scatter(
      Object sendbuf,
      int sendoffset,
      Object recvbuf,
      int recvoffset,
      int[] recvcounts,
      Datatype type,
      Op op) {
    scatter(
        waiting("Reduce_scatter"),
        Collective.REDUCE_SCATTER,
        blocks(sendbuf, sendoffset, 0, type),
        blocks(recvbuf, recvoffset, 0, type),
        type,
        op,
        recvcounts);
  }

  /**
   * Starts {@link #Reduce_scatter}. Leave the buffers alone until the request completes.
   *
   * @param sendbuf this rank's items, or {@link MPI#IN_PLACE} if they are in {@code recvbuf}
   * @param sendoffset first element, as an array index
   * @param recvbuf room for this rank's results
   * @param recvoffset first element, as an array index
   * @param recvcounts number of results for each rank; the input has their sum
   * @param type layout of one item
   * @param op how to combine them
   * @return a request to complete with {@link Request#Wait} or {@link Request#Test}
   */
  public Request Ireduce_scatter(
      Object sendbuf,
      int sendoffset,
      Object recvbuf,
      int recvoffset,
      int[] recvcounts,
      Datatype type,
      Op op) {
    return scatter(
        immediate("Ireduce_scatter"),
        Collective.REDUCE_SCATTER,
        blocks(sendbuf, sendoffset, 0, type),
        blocks(recvbuf, recvoffset, 0, type),
        type,
        op,
        recvcounts);
  }

  /**
   * As {@link #Reduce_scatter}, with one count for all ranks.
   *
   * @param sendbuf this rank's items, or {@link MPI#IN_PLACE} if they are in {@code recvbuf}
   * @param sendoffset first element, as an array index
   * @param recvbuf room for this rank's results
   * @param recvoffset first element, as an array index
   * @param recvcount number of results for each rank
   * @param type layout of one item
   * @param op how to combine them
   */
  public void Reduce_scatter_block(
      Object sendbuf,
      int sendoffset,
      Object recvbuf,
      int recvoffset,
      int recvcount,
      Datatype type,
      Op op) {
    scatter(
        waiting("Reduce_scatter_block"),
        Collective.REDUCE_SCATTER_BLOCK,
        blocks(sendbuf, sendoffset, 0, type),
        blocks(recvbuf, recvoffset, recvcount, type),
        type,
        op,
        null);
  }

  /**
   * Starts {@link #Reduce_scatter_block}. Leave the buffers alone until the request completes.
   *
   * @param sendbuf this rank's items, or {@link MPI#IN_PLACE} if they are in {@code recvbuf}
   * @param sendoffset first element, as an array index
   * @param recvbuf room for this rank's results
   * @param recvoffset first element, as an array index
   * @param recvcount number of results for each rank
   * @param type layout of one item
   * @param op how to combine them
   * @return a request to complete with {@link Request#Wait} or {@link Request#Test}
   */
  public Request Ireduce_scatter_block(
      Object sendbuf,
      int sendoffset,
      Object recvbuf,
      int recvoffset,
      int recvcount,
      Datatype type,
      Op op) {
    return scatter(
        immediate("Ireduce_scatter_block"),
        Collective.REDUCE_SCATTER_BLOCK,
        blocks(sendbuf, sendoffset, 0, type),
        blocks(recvbuf, recvoffset, recvcount, type),
        type,
        op,
        null);
  }

  /**
   * Gives each rank the combined items of the ranks up to its own. It needs an intracommunicator.
   *
   * @param sendbuf this rank's items, or {@link MPI#IN_PLACE} if they are in {@code recvbuf}
   * @param sendoffset first element, as an array index
   * @param recvbuf room for the results
   * @param recvoffset first element, as an array index
   * @param count number of {@code type} items
   * @param type layout of one item
   * @param op how to combine them
   */
  public void Scan(
      Object sendbuf,
      int sendoffset,
      Object recvbuf,
      int recvoffset,
      int count,
      Datatype type,
      Op op) {
    reduce(
        waiting("Scan"),
        Collective.SCAN,
        sendbuf,
        sendoffset,
        recvbuf,
        recvoffset,
        count,
        type,
        op,
        0);
  }

  /**
   * Starts {@link #Scan}. Leave the buffers alone until the request completes.
   *
   * @param sendbuf this rank's items, or {@link MPI#IN_PLACE} if they are in {@code recvbuf}
   * @param sendoffset first element, as an array index
   * @param recvbuf room for the results
   * @param recvoffset first element, as an array index
   * @param count number of {@code type} items
   * @param type layout of one item
   * @param op how to combine them
   * @return a request to complete with {@link Request#Wait} or {@link Request#Test}
   */
  public Request Iscan(
      Object sendbuf,
      int sendoffset,
      Object recvbuf,
      int recvoffset,
      int count,
      Datatype type,
      Op op) {
    return reduce(
        immediate("Iscan"),
        Collective.SCAN,
        sendbuf,
        sendoffset,
        recvbuf,
        recvoffset,
        count,
        type,
        op,
        0);
  }

  /**
   * As {@link #Scan}, without the rank's own items.
   *
   * @param sendbuf this rank's items, or {@link MPI#IN_PLACE} if they are in {@code recvbuf}
   * @param sendoffset first element, as an array index
   * @param recvbuf room for the results; left alone on rank 0
   * @param recvoffset first element, as an array index
   * @param count number of {@code type} items
   * @param type layout of one item
   * @param op how to combine them
   */
  public void Exscan(
      Object sendbuf,
      int sendoffset,
      Object recvbuf,
      int recvoffset,
      int count,
      Datatype type,
      Op op) {
    reduce(
        waiting("Exscan"),
        Collective.EXSCAN,
        sendbuf,
        sendoffset,
        recvbuf,
        recvoffset,
        count,
        type,
        op,
        0);
  }

  /**
   * Starts {@link #Exscan}. Leave the buffers alone until the request completes.
   *
   * @param sendbuf this rank's items, or {@link MPI#IN_PLACE} if they are in {@code recvbuf}
   * @param sendoffset first element, as an array index
   * @param recvbuf room for the results; left alone on rank 0
   * @param recvoffset first element, as an array index
   * @param count number of {@code type} items
   * @param type layout of one item
   * @param op how to combine them
   * @return a request to complete with {@link Request#Wait} or {@link Request#Test}
   */
  public Request Iexscan(
      Object sendbuf,
      int sendoffset,
      Object recvbuf,
      int recvoffset,
      int count,
      Datatype type,
      Op op) {
    return reduce(
        immediate("Iexscan"),
        Collective.EXSCAN,
        sendbuf,
        sendoffset,
        recvbuf,
        recvoffset,
        count,
        type,
        op,
        0);
  }

  private Request reduce(
      Call call,
      Collective kind,
      Object sendbuf,
      int sendoffset,
      Object recvbuf,
      int recvoffset,
      int count,
      Datatype type,
      Op op,
      int root) {
    try (call) {
      Reduction reduction = root == MPI.PROC_NULL ? null : Op.reduction(call, op, type);
      Layout layout = layout(type);
      if (count == 1
          && layout != null
          && reduction != null
          && Scalar.reduce(
              call,
              kind,
              members(),
              sendbuf,
              sendoffset,
              recvbuf,
              recvoffset,
              layout,
              reduction,
              root)) {
        return null;
      }
      Blocks send = blocks(sendbuf, sendoffset, count, type);
      Blocks receive = blocks(recvbuf, recvoffset, count, type);
      return request(call, kind.start(call, members(), send, receive, reduction, root));
    }
  }

  private Request scatter(
      Call call, Collective kind, Blocks send, Blocks receive, Datatype type, Op op, int[] shares) {
    try (call) {
      if (handle == 0) throw invalid(call);
      Reduction reduction = Op.reduction(call, op, type);
      return request(call, kind.scatter(call, members(), send, receive, reduction, shares));
    }
  }
}
