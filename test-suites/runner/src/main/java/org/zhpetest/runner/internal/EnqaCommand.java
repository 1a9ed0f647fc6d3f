package org.zhpetest.runner.internal;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.zhpetest.core.input.BadInputException.refuseIf;

import java.time.Duration;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.IntStream;
import org.zhpetest.api.Device;
import org.zhpetest.api.layout.Hw;
import org.zhpetest.api.os.ErrnoException;
import org.zhpetest.api.raw.ProtocolException;
import org.zhpetest.api.raw.Request;
import org.zhpetest.api.raw.Uuid;
import org.zhpetest.api.ring.Command;
import org.zhpetest.api.ring.Completion;
import org.zhpetest.api.ring.Message;
import org.zhpetest.api.ring.RdmQueue;
import org.zhpetest.api.ring.Status;
import org.zhpetest.api.ring.XdmQueue;
import org.zhpetest.core.ExitStatus;
import org.zhpetest.core.NoTargetException;
import org.zhpetest.core.Text;
import org.zhpetest.core.config.Option;
import org.zhpetest.core.target.Machine;
import org.zhpetest.core.target.Outage;
import org.zhpetest.core.target.Target;
import org.zhpetest.core.target.TargetChoice;
import org.zhpetest.harness.report.Keyboard;
import org.zhpetest.runner.internal.options.Subcommand;
import org.zhpetest.runner.internal.options.TargetFlags;
import picocli.CommandLine;
import picocli.CommandLine.Mixin;

/** {@code enqa}. It has the options and messages of HPE's enqa.py, so either end may be that. */
@CommandLine.Command(
    name = "enqa",
    description = "Sends two messages to a receive queue, of this process or of another node.")
final class EnqaCommand extends Subcommand {
  private static final int MESSAGES = 2;
  private static final int XDM_ENTRIES = 256;
  private static final int RDM_ENTRIES = 1024;
  private static final int MAX_CONTEXT = (1 << 24) - 1;

  /** The numbers from 00 to 25. */
  private static final byte[] PAYLOAD =
      IntStream.range(0, Command.PAYLOAD_BYTES / 2)
          .mapToObj(number -> String.format(Locale.ROOT, "%02d", number))
          .collect(joining())
          .getBytes(UTF_8);

  private final Option<Boolean> receiveOnly =
      own.toggle("RDM_only", "Only receive. It prints the GCID and the context for the sender.")
          .alias("-R");
  private final Option<Integer> context =
      own.number("XDM_only", 0, MAX_CONTEXT, "Only send, to this rspctxid.").alias("-X");
  private final Option<Integer> gcid =
      own.number("dgcid", 0, Uuid.MAX_GCID, "The GCID of the receiver's node, for -X.").alias("-D");
  private final Option<Integer> slice =
      own.number("slice", 0, Hw.SLICES - 1, "The queues' slice, from 0 to 3.")
          .alias("-s")
          .byDefault("0");
  private final Option<Duration> timeout =
      own.timeout(
          "timeout", "How long a completion or message may take. Default: 10, and 600 with -R.");
  private final Option<Boolean> keyboard =
      own.toggle("keyboard", "Wait for Enter before sending, and before receiving.").alias("-k");
  private final Option<Boolean> postMortem =
      own.toggle("post_mortem", "After a failure, wait for Enter with the queues still open.")
          .alias("-P");

  @CommandLine.Option(
      names = {"-v", "--verbosity"},
      description = "Print each completion and message.")
  private boolean[] verbosity = {};

  @Mixin private TargetFlags targetOptions = new TargetFlags();

  private record Address(int gcid, int context) {}

  @Override
  public Integer call() {
    own.check(given());
    refuseIf(
        given().has(context) != given().has(gcid) || (given().has(context) && get(receiveOnly)),
        "give -X and -D together to send, or -R alone to receive");
    Optional<Address> far = find(gcid).map(node -> new Address(node, get(context)));
    Target target = target(far.isPresent() || get(receiveOnly));
    say("Target: " + target.name() + " (" + target.description() + ")");
    Outage outage = new Outage(target);
    try (Machine machine = target.start(1);
        Device device = Device.open(machine.host())) {
      Optional<String> failure = exchange(device, far);
      if (failure.isEmpty()) {
        say(MESSAGES + " messages " + (far.isPresent() ? "sent" : "received intact"));
        return ExitStatus.PASSED;
      }
      outage.check();
      say("FAILED: " + failure.get());
      pauseIf(postMortem, "the end");
      return ExitStatus.FAILED;
    } catch (ErrnoException e) {
      throw new NoTargetException(outage.cause().orElse(String.valueOf(e.getMessage())));
    } catch (ProtocolException e) {
      outage.check();
      say("FAILED: " + e.getMessage());
      return ExitStatus.FAILED;
    } catch (InternalError e) {
      // This is how Java reports a touch of a ring that a dead daemon has taken with it.
      outage.check();
      throw e;
    }
  }

  private Target target(boolean oneEnd) {
    TargetChoice choice = targetOptions.choice();
    refuseIf(
        choice.isVm(), "enqa does not run on the vm target; use run --target vm --suite messaging");
    refuseIf(
        oneEnd && choice.isSimulator(),
        "no other program can reach this simulator; run each end under sim exec --socket");
    // The two ends may be on one node.
    return choice.resolveShared();
  }

  /** Returns what went wrong. */
  private Optional<String> exchange(Device device, Optional<Address> far) {
    if (far.isPresent()) {
      return send(device, far.get());
    }
    RdmQueue queue = device.rdmQueue(new Request.RqAlloc(RDM_ENTRIES, slices()));
    say(String.format("Receiving at %s: -D %#x -X %d", queue, device.gcid(), queue.context()));
    Address self = new Address(device.gcid(), queue.context());
    return get(receiveOnly) ? receive(queue) : send(device, self).or(() -> receive(queue));
  }

  private Optional<String> send(Device device, Address to) {
    XdmQueue queue = device.xdmQueue(new Request.XqAlloc(XDM_ENTRIES, slices()));
    say(String.format("Sending from %s to GCID %#x, context %d", queue, to.gcid, to.context));
    pauseIf(keyboard, "sending");
    Completion completion = new Completion();
    for (int sent = 1; sent <= MESSAGES; sent++) {
      queue.submit(new Command().enqueue(to.gcid, to.context, PAYLOAD));
      if (!queue.poll(completion, limit())) {
        return Optional.of("no completion within " + Text.seconds(limit()) + "\n" + queue.dump());
      } else if (completion.status() != Status.SUCCESS) {
        return Optional.of("message " + sent + " gave " + completion + "\n" + queue.dump());
      }
      detail("Completion: " + completion);
    }
    return Optional.empty();
  }

  private Optional<String> receive(RdmQueue queue) {
    pauseIf(keyboard, "receiving");
    Message message = new Message();
    for (int received = 1; received <= MESSAGES; received++) {
      if (!queue.poll(message, limit())) {
        return Optional.of(
            "no message " + received + " within " + Text.seconds(limit()) + "\n" + queue.dump());
      } else if (!Arrays.equals(message.payload(), PAYLOAD)) {
        String expected = HexFormat.of().formatHex(PAYLOAD);
        return Optional.of("message %s is %s, not %s".formatted(received, message, expected));
      }
      detail("Message: " + message);
    }
    return Optional.empty();
  }

  private void pauseIf(Option<Boolean> wanted, String next) {
    if (get(wanted)) {
      Keyboard.pause(next, this::say);
    }
  }

  private void detail(String line) {
    if (verbosity.length > 0) {
      say(line);
    }
  }

  private int slices() {
    return Request.SLICE_DEMAND | 1 << get(slice);
  }

  private Duration limit() {
    return find(timeout).orElse(Duration.ofSeconds(get(receiveOnly) ? 600 : 10));
  }
}
