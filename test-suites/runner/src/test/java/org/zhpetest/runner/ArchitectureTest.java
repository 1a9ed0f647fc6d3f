package org.zhpetest.runner;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.Architectures.layeredArchitecture;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import org.junit.jupiter.api.Test;

/** Dependencies point one way. */
class ArchitectureTest {
  private static final JavaClasses PRODUCT =
      new ClassFileImporter()
          .withImportOption(ImportOption.Predefined.DO_NOT_INCLUDE_TESTS)
          .importPackages("org.zhpetest");

  @Test
  void nothingImportsTheSimulator() {
    layeredArchitecture()
        .consideringOnlyDependenciesInLayers()
        .layer("api")
        .definedBy("org.zhpetest.api..")
        .layer("core")
        .definedBy("org.zhpetest.core..")
        .layer("guest")
        .definedBy("org.zhpetest.guest..")
        .layer("rdma")
        .definedBy("org.zhpetest.rdma..")
        .layer("simulator")
        .definedBy("org.zhpetest.sim..")
        .layer("harness")
        .definedBy("org.zhpetest.harness..")
        .layer("suites")
        .definedBy("org.zhpetest.suites..")
        .layer("bench")
        .definedBy("org.zhpetest.bench..")
        .layer("runner")
        .definedBy("org.zhpetest.runner..")
        .whereLayer("api")
        .mayNotAccessAnyLayer()
        .whereLayer("core")
        .mayOnlyAccessLayers("api")
        .whereLayer("guest")
        .mayOnlyAccessLayers("core", "api")
        .whereLayer("simulator")
        .mayOnlyAccessLayers("guest", "core", "api")
        .whereLayer("harness")
        .mayOnlyAccessLayers("guest", "core", "api")
        .whereLayer("rdma")
        .mayOnlyAccessLayers("harness", "guest", "core", "api")
        .whereLayer("suites")
        .mayOnlyAccessLayers("rdma", "harness", "guest", "core", "api")
        .whereLayer("bench")
        .mayOnlyAccessLayers("harness", "guest", "core", "api")
        .whereLayer("runner")
        .mayOnlyAccessLayers("bench", "rdma", "harness", "guest", "core", "api")
        .check(PRODUCT);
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
        .definedBy("..sim.internal.attach..")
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
    noClasses()
        .that()
        .resideInAPackage("org.zhpetest.suites..")
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage("org.zhpetest.api.internal..", "org.zhpetest.harness.internal..")
        .check(PRODUCT);
  }

  @Test
  void theApiAndTheSimulatorNeedNoTestLibrary() {
    noClasses()
        .that()
        .resideInAnyPackage("org.zhpetest.api..", "org.zhpetest.guest..", "org.zhpetest.sim..")
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage("org.junit..", "org.assertj..", "io.qameta..")
        .check(PRODUCT);
  }
}
