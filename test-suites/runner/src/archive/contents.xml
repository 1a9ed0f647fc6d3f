<?xml version="1.0" encoding="UTF-8"?>
<assembly xmlns="http://maven.apache.org/ASSEMBLY/2.2.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
          xsi:schemaLocation="http://maven.apache.org/ASSEMBLY/2.2.0 https://maven.apache.org/xsd/assembly-2.2.0.xsd">
  <id>archive</id>
  <formats>
    <format>tar.gz</format>
  </formats>

  <files>
    <file>
      <source>src/archive/zhpe-test</source>
      <outputDirectory>bin</outputDirectory>
      <fileMode>0755</fileMode>
    </file>
    <file>
      <source>${project.build.directory}/zhpe-test.jar</source>
      <outputDirectory>lib</outputDirectory>
      <fileMode>0644</fileMode>
    </file>
    <file>
      <source>${project.build.outputDirectory}/libzhperestart.so</source>
      <outputDirectory>lib/jni</outputDirectory>
      <fileMode>0755</fileMode>
    </file>
    <!-- Where bash-completion looks for a program in ../bin. -->
    <file>
      <source>${project.build.directory}/completion.bash</source>
      <outputDirectory>share/bash-completion/completions</outputDirectory>
      <destName>zhpe-test</destName>
      <fileMode>0644</fileMode>
    </file>
    <file>
      <source>src/archive/example-pom.xml</source>
      <outputDirectory>example</outputDirectory>
      <destName>pom.xml</destName>
      <fileMode>0644</fileMode>
    </file>
  </files>

  <fileSets>
    <fileSet>
      <directory>${repository.root}</directory>
      <outputDirectory/>
      <fileMode>0644</fileMode>
      <directoryMode>0755</directoryMode>
      <includes>
        <include>README.md</include>
        <include>CHANGELOG.md</include>
        <include>LICENSE</include>
        <include>docs/**</include>
        <include>datafiles/**</include>
        <include>example/src/**</include>
        <include>ci/samples/**</include>
      </includes>
      <excludes>
        <exclude>datafiles/fuzz/**</exclude>
      </excludes>
    </fileSet>
    <fileSet>
      <directory>${project.build.directory}/reports/apidocs</directory>
      <outputDirectory>javadoc</outputDirectory>
      <fileMode>0644</fileMode>
      <directoryMode>0755</directoryMode>
    </fileSet>
    <!-- The module that the tutorial works on. -->
    <fileSet>
      <directory>src/test/resources/org/zhpetest/runner/internal/driver</directory>
      <outputDirectory>example/driver</outputDirectory>
      <fileMode>0644</fileMode>
      <directoryMode>0755</directoryMode>
    </fileSet>
  </fileSets>

  <!-- Unpacked, so that no folder has to be both writable and executable. -->
  <dependencySets>
    <dependencySet>
      <outputDirectory>lib</outputDirectory>
      <useProjectArtifact>false</useProjectArtifact>
      <useStrictFiltering>true</useStrictFiltering>
      <includes>
        <include>com.github.jnr:jffi:jar:native:*</include>
      </includes>
      <unpack>true</unpack>
      <unpackOptions>
        <includes>
          <include>jni/x86_64-Linux/*</include>
        </includes>
      </unpackOptions>
      <fileMode>0755</fileMode>
      <directoryMode>0755</directoryMode>
    </dependencySet>
  </dependencySets>
</assembly>
