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

  <artifactId>zhpe-verbs-suites</artifactId>
  <description>The InfiniBand suites</description>

  <dependencies>
    <dependency>
      <groupId>org.zhpetest</groupId>
      <artifactId>zhpe-rdma</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>org.zhpetest</groupId>
      <artifactId>zhpe-suites</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>org.assertj</groupId>
      <artifactId>assertj-core</artifactId>
      <scope>compile</scope>
    </dependency>
  </dependencies>
</project>
