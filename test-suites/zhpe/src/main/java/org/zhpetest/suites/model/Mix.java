package org.zhpetest.suites.model;

/** How often each kind of step is drawn. */
enum Mix {
  REQUESTS(15, 150, 20, 5, 10, 5),
  TRANSFERS(1, 15, 5, 150, 0, 15),
  MESSAGES(2, 0, 30, 5, 150, 0),
  EVERYTHING(5, 50, 15, 75, 40, 10);

  final int lifecycle;
  final int requests;
  final int queues;
  final int commands;
  final int messages;
  final int cpu;

  Mix(int lifecycle, int requests, int queues, int commands, int messages, int cpu) {
    this.lifecycle = lifecycle;
    this.requests = requests;
    this.queues = queues;
    this.commands = commands;
    this.messages = messages;
    this.cpu = cpu;
  }
}
