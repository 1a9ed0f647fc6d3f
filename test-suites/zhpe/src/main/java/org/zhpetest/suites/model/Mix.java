package org.zhpetest.suites.model;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.Supplier;

/** How often each kind of step is drawn. */
enum Mix {
  REQUESTS(15, 150, 20, 5, 10, 5),
  TRANSFERS(1, 15, 5, 150, 0, 15),
  MESSAGES(2, 0, 30, 5, 150, 0),
  EVERYTHING(5, 50, 15, 75, 40, 10);

  private final int lifecycle;
  private final int requests;
  private final int queues;
  private final int commands;
  private final int messages;
  private final int cpu;

  Mix(int lifecycle, int requests, int queues, int commands, int messages, int cpu) {
    this.lifecycle = lifecycle;
    this.requests = requests;
    this.queues = queues;
    this.commands = commands;
    this.messages = messages;
    this.cpu = cpu;
  }

  /**
   * Draws steps, looking at the reference model's state so that most of them do something. One that
   * turns out to be {@link Unplayable} is left out.
   */
  Supplier<Step> generator(Player player, long seed) {
    Dice dice = new Dice(seed);
    List<UuidOwner> clients = UuidOwner.CLIENTS.subList(0, dice.oneOf(1, 1, 2, 2, 3));
    RequestDraws requestDraws = new RequestDraws(player, dice, clients);
    CommandDraws commandDraws = new CommandDraws(player, dice, requestDraws);
    List<Supplier<Step>> lots = new ArrayList<>();
    lots.addAll(Collections.nCopies(lifecycle, requestDraws::lifecycle));
    lots.addAll(Collections.nCopies(requests, requestDraws::request));
    lots.addAll(Collections.nCopies(queues, requestDraws::queue));
    lots.addAll(Collections.nCopies(commands, commandDraws::command));
    lots.addAll(Collections.nCopies(messages, commandDraws::message));
    lots.addAll(Collections.nCopies(cpu, commandDraws::cpu));
    return () -> dice.pick(lots).get();
  }
}
