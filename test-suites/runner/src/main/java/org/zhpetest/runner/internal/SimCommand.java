package org.zhpetest.runner.internal;

import picocli.CommandLine;

/** {@code sim}. */
@CommandLine.Command(
    name = "sim",
    description = "The simulator as /dev/zhpe for any program.",
    subcommands = {SimServeCommand.class, SimExecCommand.class})
final class SimCommand {}
