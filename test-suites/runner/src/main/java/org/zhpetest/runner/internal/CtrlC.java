package org.zhpetest.runner.internal;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandleProxies;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import org.zhpetest.api.os.Libc;

/** Leaves SIGINT to a program that runs in the foreground, as a shell does. */
final class CtrlC {
  private CtrlC() {}

  /** A terminal signals the program itself. With none, only this JVM may have had the signal. */
  static void leaveTo(CompletableFuture<Process> program) {
    handle(
        () -> {
          if (!Libc.isTerminal(0)) {
            Future<?> unused = program.thenAccept(started -> Libc.interrupt(started.pid()));
          }
        });
  }

  /** By reflection, since the compiler warns of sun.misc.Signal, which has no successor. */
  private static void handle(Runnable action) {
    try {
      Class<?> signal = Class.forName("sun.misc.Signal");
      Class<?> handler = Class.forName("sun.misc.SignalHandler");
      MethodHandle run =
          MethodHandles.publicLookup()
              .findVirtual(Runnable.class, "run", MethodType.methodType(void.class))
              .bindTo(action);
      MethodHandle onSignal = MethodHandles.dropArguments(run, 0, signal);
      Object proxy = MethodHandleProxies.asInterfaceInstance(handler, onSignal);
      Object sigint = signal.getConstructor(String.class).newInstance("INT");
      signal.getMethod("handle", signal, handler).invoke(null, sigint, proxy);
    } catch (ReflectiveOperationException e) {
      // Then SIGINT ends the program, as SIGTERM does.
    }
  }
}
