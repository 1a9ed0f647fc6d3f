package org.zhpetest.suites.model;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.Supplier;

/**
 * Draws the next step, looking at the reference model's state so that most steps do something. One
 * that turns out to be {@link Unplayable} is left out.
 */
final class Generator {
  private final Dice dice;
  private final List<Supplier<Step>> lots = new ArrayList<>();

  Generator(Player player, Mix mix, long seed) {
    dice = new Dice(seed);
    List<UuidOwner> clients = UuidOwner.CLIENTS.subList(0, dice.oneOf(1, 1, 2, 2, 3));
    RequestDraws requests = new RequestDraws(player, dice, clients);
    CommandDraws commands = new CommandDraws(player, dice, requests);
    add(mix.lifecycle, requests::lifecycle);
    add(mix.requests, requests::request);
    add(mix.queues, requests::queue);
    add(mix.commands, commands::command);
    add(mix.messages, commands::message);
    add(mix.cpu, commands::cpu);
  }

  private void add(int weight, Supplier<Step> draw) {
    lots.addAll(Collections.nCopies(weight, draw));
  }

  Step next() {
    return dice.pick(lots).get();
  }
}
