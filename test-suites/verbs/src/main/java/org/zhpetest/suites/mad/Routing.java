package org.zhpetest.suites.mad;

import java.util.List;
import org.zhpetest.rdma.address.IbPath;
import org.zhpetest.rdma.mad.subnet.Destination;

/** The two ways in which an SMP travels. */
enum Routing {
  LID,
  DIRECTED_ROUTE;

  IbPath to(Destination destination) {
    return this == LID ? destination.byLid() : destination.byRoute();
  }

  /** The destination as infiniband-diags takes it. */
  List<String> arguments(Destination destination) {
    return this == LID
        ? List.of(Integer.toString(destination.lid()))
        : List.of("-D", destination.route().toString().replaceFirst(",$", ""));
  }
}
