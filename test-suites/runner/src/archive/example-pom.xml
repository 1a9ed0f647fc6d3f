<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <groupId>com.example</groupId>
  <artifactId>my-driver-tests</artifactId>
  <version>1.0</version>
  <description>Driver tests of one's own. In a copy of this folder, set zhpe-test.home.</description>

  <properties>
    <!-- The unpacked archive, as an absolute path. -->
    <zhpe-test.home>${project.basedir}/..</zhpe-test.home>
    <maven.compiler.release>17</maven.compiler.release>
    <!-- Test ids are made from the names of swept parameters. -->
    <maven.compiler.parameters>true</maven.compiler.parameters>
    <argLine>--enable-native-access=ALL-UNNAMED</argLine>
    <project.build.sourceEncoding>UTF-8</project.build.sourceEncoding>
  </properties>

  <dependencies>
    <dependency>
      <groupId>org.zhpetest</groupId>
      <artifactId>zhpe-test</artifactId>
      <version>archive</version>
      <scope>system</scope>
      <systemPath>${zhpe-test.home}/lib/zhpe-test.jar</systemPath>
    </dependency>
    <!-- The jar has JUnit too, but Surefire looks for it by name. Keep the two at one version. -->
    <dependency>
      <groupId>org.junit.jupiter</groupId>
      <artifactId>junit-jupiter-engine</artifactId>
      <version>5.14.5</version>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <!-- Maven 3.8's own choices know neither Java 17 nor JUnit 5, and would pass with no test run. -->
  <build>
    <plugins>
      <plugin>
        <artifactId>maven-compiler-plugin</artifactId>
        <version>3.16.0</version>
      </plugin>
      <plugin>
        <artifactId>maven-surefire-plugin</artifactId>
        <version>3.6.1</version>
        <configuration>
          <failIfNoTests>true</failIfNoTests>
          <!-- So that Surefire's own reports name each case by its id. -->
          <statelessTestsetReporter implementation="org.apache.maven.plugin.surefire.extensions.junit5.JUnit5Xml30StatelessReporter">
            <usePhrasedTestCaseMethodName>true</usePhrasedTestCaseMethodName>
          </statelessTestsetReporter>
        </configuration>
      </plugin>
    </plugins>
  </build>
</project>
