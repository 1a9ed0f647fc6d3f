package org.zhpetest.mutation;

import java.util.Collection;
import java.util.List;
import java.util.Optional;
import org.pitest.classinfo.ClassByteArraySource;
import org.pitest.help.PitHelpError;
import org.pitest.testapi.Configuration;
import org.pitest.testapi.TestGroupConfig;
import org.pitest.testapi.TestPluginFactory;
import org.pitest.testapi.TestSuiteFinder;
import org.pitest.testapi.TestUnitFinder;

/**
 * Lets PIT run the suites' cases one by one. Through JUnit, each would be a whole run with its
 * reports.
 */
public final class SuitesPlugin implements TestPluginFactory {
  @Override
  public String name() {
    return "zhpe-suites";
  }

  @Override
  public String description() {
    return "The zhpe driver suites";
  }

  @Override
  public Configuration createTestFrameworkConfiguration(
      TestGroupConfig groups,
      ClassByteArraySource classes,
      Collection<String> excludedRunners,
      Collection<String> includedMethods) {
    return new Configuration() {
      @Override
      public TestUnitFinder testUnitFinder() {
        return (suite, listener) -> Shapes.ALL.unitsOf(suite);
      }

      @Override
      public TestSuiteFinder testSuiteFinder() {
        return suite -> List.of();
      }

      @Override
      public Optional<PitHelpError> verifyEnvironment() {
        return Optional.empty();
      }
    };
  }
}
