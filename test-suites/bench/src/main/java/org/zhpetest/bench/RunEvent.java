package org.zhpetest.bench;

import com.fasterxml.jackson.annotation.JsonSubTypes;
import com.fasterxml.jackson.annotation.JsonTypeInfo;

/** What a run tells the command that started it. */
@JsonTypeInfo(use = JsonTypeInfo.Id.SIMPLE_NAME)
@JsonSubTypes({
  @JsonSubTypes.Type(RunEvent.Beat.class), @JsonSubTypes.Type(RunEvent.Note.class),
      @JsonSubTypes.Type(RunEvent.Found.class), @JsonSubTypes.Type(RunEvent.Began.class),
  @JsonSubTypes.Type(RunEvent.Measured.class), @JsonSubTypes.Type(RunEvent.Unmeasured.class),
      @JsonSubTypes.Type(RunEvent.Refused.class), @JsonSubTypes.Type(RunEvent.Ended.class)
})
sealed interface RunEvent {
  /** A sign of life, after which there may be silence for so long before the watchdog counts it. */
  record Beat(long silentSeconds) implements RunEvent {}

  record Note(String text) implements RunEvent {}

  record Found(Conditions setting) implements RunEvent {}

  /** The events that follow are about this workload. */
  record Began(Workload workload) implements RunEvent {}

  record Measured(Measurement measurement) implements RunEvent {}

  record Unmeasured(Row.State state, String why) implements RunEvent {}

  /** The run cannot go on, through no fault of the driver's. */
  record Refused(boolean badInput, String why) implements RunEvent {}

  record Ended() implements RunEvent {}
}
