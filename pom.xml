<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <groupId>org.zhpetest</groupId>
  <artifactId>zhpe-test-parent</artifactId>
  <version>0.1.0</version>
  <packaging>pom</packaging>
  <description>Test and validation framework for the Gen-Z zhpe Linux driver</description>

  <licenses>
    <license>
      <name>Apache-2.0</name>
      <url>https://www.apache.org/licenses/LICENSE-2.0</url>
    </license>
  </licenses>

  <modules>
    <module>zhpe-driver-api</module>
    <module>fixtures/core</module>
    <module>fixtures/guest</module>
    <module>fixtures/simulator</module>
    <module>fixtures/harness</module>
    <module>fixtures/rdma</module>
    <module>test-suites/zhpe</module>
    <module>test-suites/verbs</module>
    <module>test-suites/bench</module>
    <module>test-suites/runner</module>
    <module>fixtures/containers</module>
  </modules>

  <properties>
    <maven.compiler.release>17</maven.compiler.release>
    <project.build.sourceEncoding>UTF-8</project.build.sourceEncoding>
    <repository.root>${maven.multiModuleProjectDirectory}</repository.root>
    <!-- mvn test judges the driver. The framework's own tests are for ci/test and ci/unit. -->
    <unit.tests.skip>true</unit.tests.skip>
    <unit.tests.forks>1</unit.tests.forks>
    <!-- Unit tests that boot a guest only to break it, or start many whole runs. ci/test runs them when asked for all. -->
    <excludedGroups>nightly</excludedGroups>
    <native.compile>${repository.root}/fixtures/native/compile</native.compile>
    <cc>cc</cc>
    <cc.flags>-std=gnu11 -O2 -Wall -Wextra -Werror -D_GNU_SOURCE -U_FORTIFY_SOURCE</cc.flags>
    <formatter.version>1.28.0</formatter.version>
    <errorprone.flags>-Xplugin:ErrorProne -XepOpt:NullAway:OnlyNullMarked=true</errorprone.flags>
  </properties>

  <dependencyManagement>
    <dependencies>
      <dependency>
        <groupId>org.junit</groupId>
        <artifactId>junit-bom</artifactId>
        <version>5.14.5</version>
        <type>pom</type>
        <scope>import</scope>
      </dependency>
      <dependency>
        <groupId>com.fasterxml.jackson</groupId>
        <artifactId>jackson-bom</artifactId>
        <version>2.18.2</version>
        <type>pom</type>
        <scope>import</scope>
      </dependency>
      <dependency>
        <groupId>commons-io</groupId>
        <artifactId>commons-io</artifactId>
        <version>2.18.0</version>
      </dependency>
      <dependency>
        <groupId>org.apache.commons</groupId>
        <artifactId>commons-lang3</artifactId>
        <version>3.18.0</version>
      </dependency>
      <dependency>
        <groupId>org.apache.commons</groupId>
        <artifactId>commons-text</artifactId>
        <version>1.11.0</version>
      </dependency>
      <dependency>
        <groupId>org.assertj</groupId>
        <artifactId>assertj-core</artifactId>
        <version>3.27.7</version>
      </dependency>
      <dependency>
        <groupId>org.slf4j</groupId>
        <artifactId>slf4j-api</artifactId>
        <version>2.0.17</version>
      </dependency>
      <dependency>
        <groupId>info.picocli</groupId>
        <artifactId>picocli</artifactId>
        <version>4.7.7</version>
      </dependency>
    </dependencies>
  </dependencyManagement>

  <dependencies>
    <dependency>
      <groupId>org.jspecify</groupId>
      <artifactId>jspecify</artifactId>
      <version>1.0.1</version>
    </dependency>
    <dependency>
      <groupId>org.apiguardian</groupId>
      <artifactId>apiguardian-api</artifactId>
      <version>1.1.2</version>
    </dependency>
    <dependency>
      <groupId>org.junit.jupiter</groupId>
      <artifactId>junit-jupiter</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.assertj</groupId>
      <artifactId>assertj-core</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>net.jqwik</groupId>
      <artifactId>jqwik</artifactId>
      <version>1.9.3</version>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <pluginManagement>
      <plugins>
        <plugin>
          <artifactId>maven-resources-plugin</artifactId>
          <version>3.5.0</version>
        </plugin>
        <plugin>
          <artifactId>maven-jar-plugin</artifactId>
          <version>3.5.1</version>
        </plugin>
        <plugin>
          <artifactId>maven-install-plugin</artifactId>
          <version>3.1.4</version>
        </plugin>
        <plugin>
          <groupId>org.codehaus.mojo</groupId>
          <artifactId>exec-maven-plugin</artifactId>
          <version>3.6.4</version>
        </plugin>
        <plugin>
          <artifactId>maven-compiler-plugin</artifactId>
          <version>3.16.0</version>
          <configuration>
            <!-- Test ids are made from the names of swept parameters. -->
            <parameters>true</parameters>
            <compilerArgs>
              <!-- Otherwise the JVM generates code for each concatenation when it first runs, which slows every start. -->
              <arg>-XDstringConcat=inline</arg>
            </compilerArgs>
          </configuration>
          <executions>
            <execution>
              <id>default-testCompile</id>
              <configuration>
                <skip>${unit.tests.skip}</skip>
              </configuration>
            </execution>
          </executions>
        </plugin>
        <plugin>
          <artifactId>maven-surefire-plugin</artifactId>
          <version>3.6.1</version>
          <configuration>
            <argLine>-Xmx1g --enable-native-access=ALL-UNNAMED</argLine>
            <systemPropertyVariables>
              <repository.root>${repository.root}</repository.root>
            </systemPropertyVariables>
            <properties>
              <configurationParameters>
                jqwik.database =
                jqwik.reporting.onlyfailures = true
                junit.jupiter.execution.timeout.test.method.default = 300s
              </configurationParameters>
            </properties>
          </configuration>
          <executions>
            <execution>
              <id>default-test</id>
              <configuration>
                <!-- -Dtest may name a suite, which only the runner's own execution finds. -->
                <failIfNoSpecifiedTests>false</failIfNoSpecifiedTests>
                <skip>${unit.tests.skip}</skip>
                <forkCount>${unit.tests.forks}</forkCount>
                <!-- A module's tests end before the optimising compiler has paid for itself. -->
                <argLine>-Xmx1g --enable-native-access=ALL-UNNAMED -XX:TieredStopAtLevel=1 -XX:+UseSerialGC</argLine>
              </configuration>
            </execution>
          </executions>
        </plugin>
        <plugin>
          <artifactId>maven-javadoc-plugin</artifactId>
          <version>3.12.0</version>
          <configuration>
            <doctitle>zhpe-test ${project.version}</doctitle>
            <windowtitle>zhpe-test ${project.version}</windowtitle>
            <bottom>Licensed under Apache 2.0.</bottom>
            <sourceFileExcludes>
              <sourceFileExclude>**/internal/**</sourceFileExclude>
              <sourceFileExclude>org/zhpetest/suites/**</sourceFileExclude>
              <sourceFileExclude>org/zhpetest/bench/**</sourceFileExclude>
              <sourceFileExclude>org/zhpetest/runner/**</sourceFileExclude>
              <sourceFileExclude>org/zhpetest/mutation/**</sourceFileExclude>
            </sourceFileExcludes>
            <!-- A name that explains itself needs no comment. -->
            <doclint>all,-missing</doclint>
            <failOnWarnings>true</failOnWarnings>
            <detectOfflineLinks>false</detectOfflineLinks>
            <quiet>true</quiet>
          </configuration>
        </plugin>
      </plugins>
    </pluginManagement>
  </build>

  <profiles>
    <!-- A unit test that is asked for must not be skipped in silence. -->
    <profile>
      <id>named-tests</id>
      <activation>
        <property>
          <name>test</name>
        </property>
      </activation>
      <properties>
        <unit.tests.skip>false</unit.tests.skip>
      </properties>
    </profile>
    <profile>
      <id>hpe-driver</id>
      <activation>
        <property>
          <name>hpe.driver</name>
        </property>
      </activation>
      <properties>
        <unit.tests.skip>false</unit.tests.skip>
      </properties>
    </profile>
    <profile>
      <id>mutation</id>
      <modules>
        <module>test-suites/mutation</module>
      </modules>
    </profile>
    <!-- Javadoc of the public API, in target/reports/apidocs. -->
    <profile>
      <id>javadoc</id>
      <build>
        <plugins>
          <plugin>
            <artifactId>maven-javadoc-plugin</artifactId>
          </plugin>
        </plugins>
      </build>
    </profile>
    <!-- No one release of the formatter runs on both Java 17 and Java 25. -->
    <profile>
      <id>newer-jdk</id>
      <activation>
        <jdk>[21,)</jdk>
      </activation>
      <properties>
        <formatter.version>1.30.0</formatter.version>
      </properties>
    </profile>
    <!-- Formatter, linter and nullness checker. Off by default, so that a lab's run needs none of them. -->
    <profile>
      <id>lint</id>
      <properties>
        <unit.tests.skip>false</unit.tests.skip>
      </properties>
      <build>
        <plugins>
          <plugin>
            <groupId>com.diffplug.spotless</groupId>
            <artifactId>spotless-maven-plugin</artifactId>
            <version>3.11.0</version>
            <configuration>
              <java>
                <googleJavaFormat>
                  <version>${formatter.version}</version>
                  <reflowLongStrings>true</reflowLongStrings>
                </googleJavaFormat>
              </java>
            </configuration>
            <executions>
              <execution>
                <phase>validate</phase>
                <goals>
                  <goal>check</goal>
                </goals>
              </execution>
            </executions>
          </plugin>
          <plugin>
            <artifactId>maven-compiler-plugin</artifactId>
            <configuration>
              <showWarnings>true</showWarnings>
              <annotationProcessorPaths>
                <path>
                  <groupId>com.google.errorprone</groupId>
                  <artifactId>error_prone_core</artifactId>
                  <version>2.42.0</version>
                </path>
                <path>
                  <groupId>com.uber.nullaway</groupId>
                  <artifactId>nullaway</artifactId>
                  <version>0.14.4</version>
                </path>
              </annotationProcessorPaths>
              <compilerArgs combine.children="append">
                <arg>-Xlint:all,-processing,-serial,-try,-classfile,-path</arg>
                <arg>-Werror</arg>
                <arg>-XDcompilePolicy=simple</arg>
                <arg>--should-stop=ifError=FLOW</arg>
              </compilerArgs>
            </configuration>
            <executions>
              <execution>
                <id>default-compile</id>
                <configuration>
                  <compilerArgs combine.children="append">
                    <arg>${errorprone.flags} -Xep:NullAway:ERROR</arg>
                  </compilerArgs>
                </configuration>
              </execution>
              <execution>
                <id>default-testCompile</id>
                <configuration>
                  <compilerArgs combine.children="append">
                    <arg>${errorprone.flags} -Xep:NullAway:OFF</arg>
                  </compilerArgs>
                </configuration>
              </execution>
            </executions>
          </plugin>
        </plugins>
      </build>
    </profile>
  </profiles>
</project>
