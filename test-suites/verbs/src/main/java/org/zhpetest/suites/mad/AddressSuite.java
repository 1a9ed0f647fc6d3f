package org.zhpetest.suites.mad;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.zhpetest.harness.Rig;
import org.zhpetest.harness.Sweep;
import org.zhpetest.harness.ZhpeTest;
import org.zhpetest.rdma.address.DirectedRoute;
import org.zhpetest.rdma.address.EndPort;
import org.zhpetest.rdma.address.Gid;
import org.zhpetest.rdma.address.IbPath;
import org.zhpetest.rdma.mad.Answer;
import org.zhpetest.rdma.mad.Attribute;
import org.zhpetest.rdma.mad.LocalPorts;
import org.zhpetest.rdma.mad.MadClass;
import org.zhpetest.rdma.mad.Struct;
import org.zhpetest.rdma.mad.subnet.Destination;
import org.zhpetest.rdma.mad.subnet.Fabric;
import org.zhpetest.rdma.mad.subnet.Role;

/** Addresses written as text lead to the ports that they name. */
@MadTests
final class AddressSuite {
  enum PortForm {
    DEVICE,
    DEVICE_AND_PORT,
    GID,
    GUID
  }

  enum PathForm {
    LID,
    HEX_LID,
    GID,
    SCOPED_GID,
    GUID,
    DIRECTED_ROUTE,
    SPECIFICATION,
    DIRECTED_SPECIFICATION;

    String of(Destination to, EndPort from) {
      Gid gid = new Gid(from.gid().prefix(), to.address().guid());
      return switch (this) {
        case LID -> Integer.toString(to.lid());
        case HEX_LID -> "0x" + Integer.toHexString(to.lid());
        case GID -> gid.toString();
        case SCOPED_GID -> gid + "%" + from;
        case GUID -> gid.guid().toString();
        case DIRECTED_ROUTE -> to.route().toString();
        case SPECIFICATION -> "IBPath(end_port='" + from + "', DLID=" + to.lid() + ", retries=2)";
        case DIRECTED_SPECIFICATION ->
            "IBDRPath(drPath=" + to.route().toString().replace(',', ':') + ":)";
      };
    }
  }

  @ZhpeTest(
      id = "end-port",
      rule = "Each name of a local port opens the port that answers with that name's GUID.",
      sourced = "__init__.py get_end_port")
  void endPort(@Sweep PortForm form, Fabric fabric, Rig rig) {
    EndPort local = fabric.endPort();
    rig.require(form != PortForm.DEVICE || local.number() <= 1, "the first port of its device");
    String name =
        switch (form) {
          case DEVICE -> local.device();
          case DEVICE_AND_PORT -> local.device() + "/" + local.number();
          case GID -> local.gid().toString();
          case GUID -> local.guid().toString();
        };

    EndPort found = LocalPorts.list().find(name);

    assertThat(found).hasToString(local.toString());
    Struct info =
        fabric.client().subnGet(Attribute.NODE_INFO, IbPath.along(DirectedRoute.LOCAL).from(found));
    assertThat(info.guid("portGUID")).as("portGUID").isEqualTo(found.guid());
    assertThat(info.guid("nodeGUID")).as("nodeGUID").isEqualTo(found.nodeGuid());
  }

  @ZhpeTest(
      id = "path",
      rule = "Each form of a path leads to the port that it names.",
      sourced = "path.py from_string")
  void path(@Sweep PathForm form, Fabric fabric, Rig rig) {
    boolean asksSa = List.of(PathForm.GID, PathForm.SCOPED_GID, PathForm.GUID).contains(form);
    Destination to =
        asksSa
            ? Partitions.knownToSa(Role.FAR_ADAPTER, fabric, rig)
            : fabric.destination(Role.FAR_ADAPTER);
    String text = form.of(to, fabric.endPort());

    IbPath path = IbPath.parse(text, LocalPorts.list());
    rig.step(text + " is " + path);

    assertThat(fabric.client().subnGet(Attribute.NODE_INFO, path).guid("portGUID"))
        .isEqualTo(to.address().guid());
  }

  @ZhpeTest(
      id = "dotted-fields",
      rule =
          "A request built from text by dotted names is answered, and the answer prints under the"
              + " same names.",
      sourced = "IBA_describe.py struct_dotted")
  void dottedFields(Fabric fabric, Rig rig) {
    Destination to = Partitions.knownToSa(Role.FAR_ADAPTER, fabric, rig);
    Struct request =
        new Struct(MadClass.SA.layout())
            .set("baseVersion", "1")
            .set("mgmtClass", "3")
            .set("classVersion", "2")
            .set("method", "0x01")
            .set("attributeID", "0x11")
            .set("componentMask", "0x100")
            .set("data.nodeInfo.portGUID", to.address().guid().toString());

    Answer answer = fabric.client().exchange(request, fabric.client().saPath());

    assertThat(answer.mad().toString().lines())
        .contains(
            "Status...........................0x0000",
            "data.LID........................." + to.lid(),
            "data.nodeInfo.NodeGUID..........." + to.node().guid());
  }
}
