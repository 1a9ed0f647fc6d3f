<?xml version="1.0" encoding="UTF-8"?>
<!-- For ci/compatible, which gives old.jar and new.jar. -->
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <groupId>org.zhpetest</groupId>
  <artifactId>zhpe-compatibility</artifactId>
  <version>1</version>
  <packaging>pom</packaging>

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
          <!-- The new jar has the libraries that both versions use. -->
          <oldClassPathDependencies>
            <dependency>
              <systemPath>${old.jar}</systemPath>
            </dependency>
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
              <!-- It takes more classes than it did, so every annotation still compiles. -->
              <exclude>org.zhpetest.harness.ZhpeSuite#on()</exclude>
              <!-- It overrides a default method, which japicmp takes for a new abstract one. -->
              <exclude>org.zhpetest.harness.Testbed#deploy(org.zhpetest.harness.SubjectContext)</exclude>
              <!-- Public only so that JNR-FFI can implement it. The docs never showed it. -->
              <exclude>org.zhpetest.rdma.verbs.Ibverbs$Calls</exclude>
            </excludes>
            <overrideCompatibilityChangeParameters>
              <!-- Giving an interface's method a default breaks no caller and no implementation. -->
              <overrideCompatibilityChangeParameter>
                <compatibilityChange>METHOD_ABSTRACT_NOW_DEFAULT</compatibilityChange>
                <binaryCompatible>true</binaryCompatible>
                <sourceCompatible>true</sourceCompatible>
                <semanticVersionLevel>PATCH</semanticVersionLevel>
              </overrideCompatibilityChangeParameter>
            </overrideCompatibilityChangeParameters>
            <skipPomModules>false</skipPomModules>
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
