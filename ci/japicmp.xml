<?xml version="1.0" encoding="UTF-8"?>
<!-- For ci/compatible, which gives old.jar and new.jar. -->
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <groupId>org.zhpetest</groupId>
  <artifactId>zhpe-compatibility</artifactId>
  <version>1</version>

  <build>
    <directory>../target/compatibility</directory>
    <plugins>
      <plugin>
        <groupId>com.github.siom79.japicmp</groupId>
        <artifactId>japicmp-maven-plugin</artifactId>
        <version>0.27.0</version>
        <configuration>
          <oldVersion>
            <file>
              <path>${old.jar}</path>
            </file>
          </oldVersion>
          <newVersion>
            <file>
              <path>${new.jar}</path>
            </file>
          </newVersion>
          <!-- The libraries that both versions use. -->
          <oldClassPathDependencies>
            <dependency>
              <systemPath>${new.jar}</systemPath>
            </dependency>
          </oldClassPathDependencies>
          <newClassPathDependencies>
            <dependency>
              <systemPath>${new.jar}</systemPath>
            </dependency>
          </newClassPathDependencies>
          <parameter>
            <includes>
              <include>org.zhpetest</include>
            </includes>
            <excludes>
              <exclude>org.zhpetest.*.internal</exclude>
              <exclude>org.zhpetest.suites</exclude>
            </excludes>
            <onlyModified>true</onlyModified>
            <ignoreMissingOldVersion>false</ignoreMissingOldVersion>
            <breakBuildOnBinaryIncompatibleModifications>true</breakBuildOnBinaryIncompatibleModifications>
            <breakBuildOnSourceIncompatibleModifications>true</breakBuildOnSourceIncompatibleModifications>
          </parameter>
        </configuration>
      </plugin>
    </plugins>
  </build>
</project>
