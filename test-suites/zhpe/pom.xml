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

  <artifactId>zhpe-suites</artifactId>
  <description>The driver suites</description>

  <dependencies>
    <dependency>
      <groupId>org.zhpetest</groupId>
      <artifactId>zhpe-harness</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>org.assertj</groupId>
      <artifactId>assertj-core</artifactId>
      <scope>compile</scope>
    </dependency>
  </dependencies>

  <build>
    <resources>
      <!-- A test counts as confirmed only while its source is what HPE's driver met. -->
      <resource>
        <directory>src/main/java</directory>
        <targetPath>zhpe-test/sources</targetPath>
      </resource>
      <resource>
        <directory>src/main/resources</directory>
      </resource>
      <resource>
        <directory>../../datafiles</directory>
        <targetPath>zhpe-test</targetPath>
        <includes>
          <include>known-failures.txt</include>
          <include>confirmed.txt</include>
          <include>recordings/*/*</include>
        </includes>
      </resource>
    </resources>
  </build>
</project>
