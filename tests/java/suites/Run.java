package suites;

import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import mpi.MPI;

/**
 * Runs the suites of this package that are named as {@code Suite} or {@code Suite.case}, or else
 * all of the conformance suites. The first failure ends the job, as the ranks are then out of step.
 */
public final class Run {
  /** The suites that are quick, and work on any number of ranks from two. */
  private static final List<Class<?>> CONFORMANCE =
      List.of(
          AcrossGroups.class,
          Arguments.class,
          Attributes.class,
          CollectiveForms.class,
          Collectives.class,
          Communicators.class,
          Constructors.class,
          Datatypes.class,
          Environment.class,
          Misuse.class,
          Neighbourhoods.class,
          ObjectMessages.class,
          PointToPoint.class,
          Reductions.class,
          Requests.class,
          SmallMessages.class,
          RepeatedCalls.class,
          Topologies.class,
          TypeDetails.class,
          UserCode.class);

  private Run() {}

  public static void main(String[] mainArgs) throws Throwable {
    String[] userArgs = MPI.Init(mainArgs);
    int rank = MPI.COMM_WORLD.Rank();
    List<Method> cases = select(userArgs);
    for (Method method : cases) {
      Class<?> type = method.getDeclaringClass();
      if (rank == 0) System.out.println(type.getSimpleName() + "." + method.getName());
      Suite suite = (Suite) type.getDeclaredConstructor().newInstance();
      suite.mainArgs = mainArgs;
      suite.userArgs = userArgs;
      try {
        method.invoke(suite);
      } catch (InvocationTargetException e) {
        throw e.getCause();
      }
      MPI.COMM_WORLD.Barrier();
    }
    MPI.Finalize();
    System.out.println("rank " + rank + " passed " + cases.size() + " cases");
  }

  private static List<Method> select(String[] names) throws ReflectiveOperationException {
    List<Method> cases = new ArrayList<>();
    if (names.length == 0) CONFORMANCE.forEach(suite -> cases.addAll(casesOf(suite)));
    for (String name : names) {
      String[] parts = name.split("\\.", 2);
      Class<?> suite = Class.forName("suites." + parts[0]);
      cases.addAll(parts.length == 1 ? casesOf(suite) : List.of(suite.getDeclaredMethod(parts[1])));
    }
    return cases;
  }

  /** Sorted, because reflection may list methods in another order on each rank. */
  private static List<Method> casesOf(Class<?> suite) {
    return Arrays.stream(suite.getDeclaredMethods())
        .filter(method -> method.isAnnotationPresent(Suite.Case.class))
        .sorted(Comparator.comparing(Method::getName))
        .toList();
  }
}
