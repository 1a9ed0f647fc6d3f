package org.zhpetest.suites.model;

import static org.zhpetest.suites.model.Unplayable.require;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** The things of one kind that steps have made, by id. */
final class IdTable<T> {
  private final String kind;
  private final Map<Integer, T> things = new LinkedHashMap<>();

  IdTable(String kind) {
    this.kind = kind;
  }

  T get(int id) {
    T thing = things.get(id);
    if (thing == null) {
      throw new Unplayable(kind + " " + id + ", which no step has made");
    }
    return thing;
  }

  void checkUnused(int id) {
    require(!things.containsKey(id), "an id that is not in use");
  }

  void put(int id, T thing) {
    things.put(id, thing);
  }

  Stream<T> filter(Predicate<T> wanted) {
    return things.values().stream().filter(wanted);
  }

  List<Integer> where(Predicate<T> wanted) {
    return things.keySet().stream().filter(id -> wanted.test(get(id))).toList();
  }
}
