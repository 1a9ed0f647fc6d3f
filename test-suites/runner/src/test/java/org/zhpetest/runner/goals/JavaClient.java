package org.zhpetest.runner.goals;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.time.Duration;
import java.util.Scanner;
import org.zhpetest.api.os.Host;

/**
 * Answers lines as ring_client.c does, with a {@link Loopback}. "queues N" opens that many more
 * idle queues.
 */
final class JavaClient {
  private JavaClient() {}

  public static void main(String[] arguments) {
    try (Loopback loopback = new Loopback(Host.linux());
        Scanner input = new Scanner(System.in, UTF_8)) {
      while (input.hasNext()) {
        String what = input.next();
        int number = input.nextInt();
        if (what.equals("queues")) {
          for (int i = 0; i < number; i++) {
            loopback.device.xdmQueue(64);
          }
          System.out.println(number);
        } else {
          System.out.println(loopback.trial(what).applyAsDouble(Duration.ofMillis(number)));
        }
      }
    }
  }
}
