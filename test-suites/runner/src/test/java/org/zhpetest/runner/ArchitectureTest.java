package org.zhpetest.runner;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.Architectures.layeredArchitecture;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.Dependency;
import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apiguardian.api.API;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.platform.commons.support.AnnotationSupport;
import org.zhpetest.harness.Pairing;
import org.zhpetest.harness.plan.Catalog;
import org.zhpetest.harness.subject.Case;

/** Dependencies point one way. */
class ArchitectureTest {
  private static final JavaClasses PRODUCT =
      new ClassFileImporter()
          .withImportOption(ImportOption.Predefined.DO_NOT_INCLUDE_TESTS)
          .importPackages("org.zhpetest");

  /** Each module's package, and those that it may use besides its own. */
  private static final Map<String, List<String>> MODULES =
      Map.of(
          "api", List.of(),
          "core", List.of("api"),
          "guest", List.of("core", "api"),
          "sim", List.of("guest", "core", "api"),
          "harness", List.of("guest", "core", "api"),
          "rdma", List.of("harness", "guest", "core", "api"),
          "suites", List.of("rdma", "harness", "guest", "core", "api"),
          "bench", List.of("rdma", "harness", "guest", "core", "api"),
          "runner", List.of("bench", "rdma", "harness", "guest", "core", "api"));

  private static final List<Case> SHIPPED = Catalog.shipped();

  private static Stream<Dependency> dependencies() {
    return PRODUCT.stream()
        .flatMap(type -> type.getDirectDependenciesFromSelf().stream())
        .filter(use -> use.getTargetClass().getPackageName().startsWith("org.zhpetest."));
  }

  private static String moduleOf(JavaClass type) {
    return type.getPackageName().split("\\.", -1)[2];
  }

  /** The folder or the jar that a class is in. The two modules of suites share a package. */
  private static String artifactOf(JavaClass type) {
    return type.getBaseComponentType()
        .getSource()
        .orElseThrow()
        .getUri()
        .toString()
        .replaceFirst("org/zhpetest/[a-z]+/.*\\.class", "");
  }

  @Test
  void aModuleUsesOnlyThoseBelowItAndNothingImportsTheSimulator() {
    assertThat(
            dependencies()
                .filter(
                    use -> {
                      String from = moduleOf(use.getOriginClass());
                      String to = moduleOf(use.getTargetClass());
                      return !from.equals(to)
                          && !MODULES.getOrDefault(from, List.of(to)).contains(to);
                    }))
        .isEmpty();
  }

  @Test
  void thereIsNoCycleBetweenPackages() {
    slices().matching("org.zhpetest.(**)").should().beFreeOfCycles().check(PRODUCT);
  }

  @Test
  void noModuleImportsAnInternalPackageOfAnother() {
    assertThat(
            dependencies()
                .filter(use -> use.getTargetClass().getPackageName().contains(".internal"))
                .filter(
                    use ->
                        !moduleOf(use.getOriginClass()).equals(moduleOf(use.getTargetClass()))
                            || !artifactOf(use.getOriginClass())
                                .equals(artifactOf(use.getTargetClass()))))
        .isEmpty();
  }

  @Test
  void theHarnessReachesTheZhpeDriverOnlyAsAService() {
    noClasses()
        .that()
        .resideInAPackage("org.zhpetest.harness..")
        .and()
        .resideOutsideOfPackage("org.zhpetest.harness.zhpe")
        .should()
        .dependOnClassesThat()
        .resideInAPackage("org.zhpetest.harness.zhpe")
        .check(PRODUCT);
  }

  /** EarlierRuns makes folders that stay, and Jffi runs before any lock can be taken. */
  @Test
  void temporaryFilesAreInATempFolderSoThatNoKilledRunLeavesThemForEver() {
    assertThat(
            PRODUCT.stream()
                .flatMap(type -> type.getAccessesFromSelf().stream())
                .filter(use -> use.getName().matches("createTemp(File|Directory)"))
                .map(use -> use.getOriginOwner().getSimpleName()))
        .containsOnly("EarlierRuns", "Jffi");
  }

  @Test
  void noTwoClassesShareAName() {
    Map<String, Long> uses =
        PRODUCT.stream()
            .filter(type -> type.isTopLevelClass() && !type.getSimpleName().equals("package-info"))
            .collect(Collectors.groupingBy(JavaClass::getSimpleName, Collectors.counting()));
    uses.values().removeIf(count -> count == 1);

    // Users' programs name both of each: one is the zhpe driver's, and one libibverbs'.
    assertThat(uses.keySet()).containsExactlyInAnyOrder("Access", "Handle");
  }

  @Test
  void eachShippedClassHasItsSuiteAsATag() {
    assertThat(SHIPPED.stream().filter(each -> !Pairing.isFor(each)))
        .allSatisfy(
            each ->
                assertThat(
                        AnnotationSupport.findRepeatableAnnotations(
                            each.method().getDeclaringClass(), Tag.class))
                    .extracting(Tag::value)
                    .contains(each.suite()));
  }

  @Test
  void eachLayerOfTheSimulatorKnowsOnlyThoseBelow() {
    layeredArchitecture()
        .consideringOnlyDependenciesInLayers()
        .layer("fabric")
        .definedBy("..sim.internal.fabric..")
        .layer("bridge")
        .definedBy("..sim.internal.bridge..")
        .layer("driver")
        .definedBy("..sim.internal.driver..")
        .layer("defects")
        .definedBy("..sim.internal.defects..")
        .layer("faults")
        .definedBy("..sim.internal.faults..")
        .layer("attach")
        .definedBy("..sim.internal.attach..", "..sim.internal.embedded..")
        .whereLayer("fabric")
        .mayNotAccessAnyLayer()
        .whereLayer("bridge")
        .mayOnlyAccessLayers("fabric")
        .whereLayer("driver")
        .mayOnlyAccessLayers("bridge", "fabric")
        .whereLayer("defects")
        .mayOnlyAccessLayers("driver", "bridge", "fabric")
        .whereLayer("faults")
        .mayOnlyAccessLayers("defects", "driver", "bridge", "fabric")
        .check(PRODUCT);
    noClasses()
        .that()
        .resideInAnyPackage("..sim.internal.fabric..", "..sim.internal.bridge..")
        .should()
        .dependOnClassesThat()
        .resideInAPackage("..api.raw..")
        .check(PRODUCT);
  }

  @Test
  void suitesUseOnlyWhatAUsersTestsCan() {
    assertThat(
            dependencies()
                .filter(use -> moduleOf(use.getOriginClass()).equals("suites"))
                .filter(
                    use -> {
                      JavaClass type = use.getTargetClass().getBaseComponentType();
                      return type.tryGetAnnotationOfType(API.class)
                          .or(() -> type.getPackage().tryGetAnnotationOfType(API.class))
                          .filter(mark -> mark.status() == API.Status.INTERNAL)
                          .isPresent();
                    })
                .map(
                    use ->
                        use.getOriginClass().getSimpleName()
                            + " uses "
                            + use.getTargetClass().getName())
                .distinct())
        .isEmpty();
  }

  @Test
  void theApiAndTheSimulatorNeedNoTestLibrary() {
    noClasses()
        .that()
        .resideInAnyPackage(
            "org.zhpetest.api..",
            "org.zhpetest.core..",
            "org.zhpetest.guest..",
            "org.zhpetest.sim..")
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage("org.junit..", "org.assertj..", "io.qameta..")
        .check(PRODUCT);
  }
}
