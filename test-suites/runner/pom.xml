<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>org.zhpetest</groupId>
    <artifactId>zhpe-test-parent</artifactId>
    <version>0.1.0</version>
    <relativePath>../../pom.xml</relativePath>
  </parent>

  <artifactId>zhpe-runner</artifactId>
  <description>The command line, zhpe-test.jar</description>

  <dependencies>
    <dependency>
      <groupId>org.zhpetest</groupId>
      <artifactId>zhpe-suites</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>org.zhpetest</groupId>
      <artifactId>zhpe-verbs-suites</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>org.zhpetest</groupId>
      <artifactId>zhpe-bench</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>org.zhpetest</groupId>
      <artifactId>zhpe-simulator</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>info.picocli</groupId>
      <artifactId>picocli</artifactId>
    </dependency>
    <dependency>
      <groupId>org.assertj</groupId>
      <artifactId>assertj-core</artifactId>
      <scope>compile</scope>
    </dependency>
    <dependency>
      <groupId>com.tngtech.archunit</groupId>
      <artifactId>archunit</artifactId>
      <version>1.5.0</version>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <properties>
    <zhpe.out>${repository.root}/target/zhpe-results</zhpe.out>
    <closing.lines>${project.build.directory}/closing-lines.txt</closing.lines>
  </properties>

  <build>
    <finalName>zhpe-test</finalName>
    <plugins>
      <plugin>
        <groupId>org.codehaus.mojo</groupId>
        <artifactId>exec-maven-plugin</artifactId>
        <executions>
          <execution>
            <id>restart-library</id>
            <phase>process-classes</phase>
            <goals>
              <goal>exec</goal>
            </goals>
            <configuration>
              <executable>${native.compile}</executable>
              <commandlineArgs>"${cc}" target/classes/libzhperestart.so ${cc.flags} "-I${java.home}/include" "-I${java.home}/include/linux" -shared -fPIC src/main/c/restart.c</commandlineArgs>
            </configuration>
          </execution>
          <execution>
            <id>closing-lines</id>
            <phase>process-classes</phase>
            <goals>
              <goal>java</goal>
            </goals>
            <configuration>
              <mainClass>org.zhpetest.runner.internal.ClosingLines</mainClass>
              <arguments>
                <argument>${closing.lines}</argument>
              </arguments>
            </configuration>
          </execution>
          <execution>
            <id>shell-completion</id>
            <phase>prepare-package</phase>
            <goals>
              <goal>java</goal>
            </goals>
            <configuration>
              <mainClass>org.zhpetest.runner.internal.CompletionScript</mainClass>
              <arguments>
                <argument>${project.build.directory}/completion.bash</argument>
              </arguments>
            </configuration>
          </execution>
        </executions>
      </plugin>
      <plugin>
        <artifactId>maven-surefire-plugin</artifactId>
        <executions>
          <execution>
            <id>driver-suites</id>
            <goals>
              <goal>test</goal>
            </goals>
            <configuration>
              <!-- It has MavenVerdict. The unit tests are no part of this run. -->
              <testClassesDirectory>${project.build.outputDirectory}</testClassesDirectory>
              <dependenciesToScan>
                <dependency>org.zhpetest:zhpe-suites</dependency>
                <dependency>org.zhpetest:zhpe-verbs-suites</dependency>
              </dependenciesToScan>
              <includes>
                <include>org/zhpetest/suites/**/*Suite.*</include>
                <include>**/MavenVerdict.*</include>
              </includes>
              <includeJUnit5Engines>
                <engine>junit-jupiter</engine>
              </includeJUnit5Engines>
              <!-- Each JVM would be a run of its own. -->
              <forkCount>1</forkCount>
              <!-- A mistyped -Dtest or -Dgroups must not pass for a green run. -->
              <failIfNoTests>true</failIfNoTests>
              <!-- So that Surefire's own reports name each case by its id. -->
              <statelessTestsetReporter implementation="org.apache.maven.plugin.surefire.extensions.junit5.JUnit5Xml30StatelessReporter">
                <usePhrasedTestCaseMethodName>true</usePhrasedTestCaseMethodName>
              </statelessTestsetReporter>
              <workingDirectory>${session.executionRootDirectory}</workingDirectory>
              <systemPropertyVariables>
                <zhpe.out>${zhpe.out}</zhpe.out>
                <zhpe-test.closing-lines>${closing.lines}</zhpe-test.closing-lines>
              </systemPropertyVariables>
              <properties>
                <configurationParameters>
                  jqwik.database =
                  zhpe-test.package = org.zhpetest.suites
                  junit.jupiter.testclass.order.default = org.zhpetest.harness.plan.SuiteOrder
                  junit.jupiter.execution.parallel.enabled = true
                  junit.jupiter.execution.parallel.config.dynamic.factor = 4
                </configurationParameters>
              </properties>
            </configuration>
          </execution>
        </executions>
      </plugin>
      <plugin>
        <artifactId>maven-shade-plugin</artifactId>
        <version>3.6.2</version>
        <executions>
          <execution>
            <goals>
              <goal>shade</goal>
            </goals>
            <configuration>
              <createDependencyReducedPom>false</createDependencyReducedPom>
              <artifactSet>
                <excludes>
                  <!-- The same classes as jakarta.activation-api. -->
                  <exclude>javax.activation:javax.activation-api</exclude>
                </excludes>
              </artifactSet>
              <filters>
                <filter>
                  <artifact>*:*</artifact>
                  <excludes>
                    <exclude>META-INF/*.SF</exclude>
                    <exclude>META-INF/*.RSA</exclude>
                    <exclude>META-INF/MANIFEST.MF</exclude>
                    <exclude>META-INF/DEPENDENCIES</exclude>
                    <exclude>META-INF/maven/**</exclude>
                    <exclude>**/OSGI-INF/**</exclude>
                    <exclude>**/module-info.class</exclude>
                    <!-- jffi for processors that no bridge has, built for a glibc above 2.17. -->
                    <exclude>jni/i386-Linux/**</exclude>
                    <exclude>jni/loongarch64-Linux/**</exclude>
                    <exclude>jni/riscv64-Linux/**</exclude>
                  </excludes>
                </filter>
              </filters>
              <transformers>
                <!-- Keep every library's licence and notice. -->
                <transformer implementation="org.apache.maven.plugins.shade.resource.AppendingTransformer">
                  <resource>META-INF/LICENSE</resource>
                </transformer>
                <transformer implementation="org.apache.maven.plugins.shade.resource.AppendingTransformer">
                  <resource>META-INF/LICENSE.txt</resource>
                </transformer>
                <transformer implementation="org.apache.maven.plugins.shade.resource.AppendingTransformer">
                  <resource>META-INF/LICENSE.md</resource>
                </transformer>
                <transformer implementation="org.apache.maven.plugins.shade.resource.AppendingTransformer">
                  <resource>META-INF/LICENSE-notice.md</resource>
                </transformer>
                <transformer implementation="org.apache.maven.plugins.shade.resource.AppendingTransformer">
                  <resource>META-INF/FastDoubleParser-LICENSE</resource>
                </transformer>
                <transformer implementation="org.apache.maven.plugins.shade.resource.AppendingTransformer">
                  <resource>META-INF/NOTICE</resource>
                </transformer>
                <transformer implementation="org.apache.maven.plugins.shade.resource.AppendingTransformer">
                  <resource>META-INF/NOTICE.txt</resource>
                </transformer>
                <transformer implementation="org.apache.maven.plugins.shade.resource.ServicesResourceTransformer"/>
                <transformer implementation="org.apache.maven.plugins.shade.resource.ManifestResourceTransformer">
                  <mainClass>org.zhpetest.runner.Main</mainClass>
                  <manifestEntries>
                    <Enable-Native-Access>ALL-UNNAMED</Enable-Native-Access>
                    <Multi-Release>true</Multi-Release>
                    <Implementation-Version>${project.version}</Implementation-Version>
                  </manifestEntries>
                </transformer>
              </transformers>
            </configuration>
          </execution>
        </executions>
      </plugin>
      <plugin>
        <artifactId>maven-jar-plugin</artifactId>
        <configuration>
          <!-- Or a second build would shade the jar that the first one shaded. -->
          <forceCreation>true</forceCreation>
        </configuration>
      </plugin>
      <plugin>
        <artifactId>maven-javadoc-plugin</artifactId>
        <executions>
          <!-- For the archive. An aggregate of the modules could be made only after this one is packaged. -->
          <execution>
            <id>archive</id>
            <phase>prepare-package</phase>
            <goals>
              <goal>javadoc-no-fork</goal>
            </goals>
            <configuration>
              <sourcepath>../../zhpe-driver-api/src/main/java:../../fixtures/core/src/main/java:../../fixtures/guest/src/main/java:../../fixtures/simulator/src/main/java:../../fixtures/harness/src/main/java:../../fixtures/rdma/src/main/java</sourcepath>
              <!-- A lab's JDK may have findings that ours has not. ci/test is strict. -->
              <doclint>none</doclint>
              <failOnWarnings>false</failOnWarnings>
              <additionalJOptions>
                <additionalJOption>-J-XX:TieredStopAtLevel=1</additionalJOption>
              </additionalJOptions>
            </configuration>
          </execution>
        </executions>
      </plugin>
      <plugin>
        <artifactId>maven-assembly-plugin</artifactId>
        <version>3.7.1</version>
        <executions>
          <execution>
            <id>archive</id>
            <phase>package</phase>
            <goals>
              <goal>single</goal>
            </goals>
            <configuration>
              <descriptors>
                <descriptor>src/archive/contents.xml</descriptor>
              </descriptors>
              <outputDirectory>${repository.root}/target</outputDirectory>
              <finalName>zhpe-test-${project.version}</finalName>
              <appendAssemblyId>false</appendAssemblyId>
              <attach>false</attach>
              <tarLongFileMode>posix</tarLongFileMode>
              <overrideUid>0</overrideUid>
              <overrideGid>0</overrideGid>
              <overrideUserName>root</overrideUserName>
              <overrideGroupName>root</overrideGroupName>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>

  <profiles>
    <!-- -Dapi.baseline=JAR holds the public API to that of an earlier zhpe-test.jar. -->
    <profile>
      <id>compatibility</id>
      <activation>
        <property>
          <name>api.baseline</name>
        </property>
      </activation>
      <build>
        <plugins>
          <plugin>
            <groupId>org.codehaus.mojo</groupId>
            <artifactId>exec-maven-plugin</artifactId>
            <executions>
              <execution>
                <id>compatible</id>
                <phase>verify</phase>
                <goals>
                  <goal>exec</goal>
                </goals>
                <configuration>
                  <executable>${repository.root}/ci/compatible</executable>
                  <arguments>
                    <argument>${api.baseline}</argument>
                  </arguments>
                </configuration>
              </execution>
            </executions>
          </plugin>
        </plugins>
      </build>
    </profile>
  </profiles>
</project>
