package org.zhpetest.runner.internal.bench;

import com.fasterxml.jackson.annotation.JsonSubTypes;
import com.fasterxml.jackson.annotation.JsonTypeInfo;

/** What a run tells the command that started it. */
@JsonTypeInfo(use = JsonTypeInfo.Id.SIMPLE_NAME)
@JsonSubTypes({
  @JsonSubTypes.Type(Event.Beat.class), @JsonSubTypes.Type(Event.Note.class),
      @JsonSubTypes.Type(Event.Found.class), @JsonSubTypes.Type(Event.Began.class),
  @JsonSubTypes.Type(Event.Measured.class), @JsonSubTypes.Type(Event.Unmeasured.class),
      @JsonSubTypes.Type(Event.Refused.class), @JsonSubTypes.Type(Event.Ended.class)
})
sealed interface Event {
  /** A sign of life, after which there may be silence for so long before the watchdog counts it. */
  record Beat(long silentSeconds) implements Event {}

  record Note(String text) implements Event {}

  record Found(Setting setting) implements Event {}

  /** The events that follow are about this workload. */
  record Began(Workload workload) implements Event {}

  record Measured(Measurement measurement) implements Event {}

  record Unmeasured(Row.State state, String why) implements Event {}

  /** The run cannot go on, through no fault of the driver's. */
  record Refused(boolean badInput, String why) implements Event {}

  record Ended() implements Event {}
}
