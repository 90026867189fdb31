<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
    xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>io.github.cosmoskv</groupId>
    <artifactId>cosmos-kv</artifactId>
    <version>0.1.0-SNAPSHOT</version>
  </parent>

  <artifactId>coverage</artifactId>
  <packaging>pom</packaging>
  <description>Joins the coverage of all modules in one report.</description>

  <dependencies>
    <dependency>
      <groupId>io.github.cosmoskv</groupId>
      <artifactId>kv-core</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>io.github.cosmoskv</groupId>
      <artifactId>kv-limits</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>io.github.cosmoskv</groupId>
      <artifactId>kv-memory</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>io.github.cosmoskv</groupId>
      <artifactId>kv-sqlite</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>io.github.cosmoskv</groupId>
      <artifactId>kv-cosmos</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>io.github.cosmoskv</groupId>
      <artifactId>kv-testkit</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>io.github.cosmoskv</groupId>
      <artifactId>insights-batching</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>io.github.cosmoskv</groupId>
      <artifactId>service-facts</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>io.github.cosmoskv</groupId>
      <artifactId>migrate</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>io.github.cosmoskv</groupId>
      <artifactId>emulator-tests</artifactId>
      <version>${project.version}</version>
      <type>pom</type>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <groupId>org.jacoco</groupId>
        <artifactId>jacoco-maven-plugin</artifactId>
        <executions>
          <execution>
            <id>report</id>
            <phase>verify</phase>
            <goals>
              <goal>report-aggregate</goal>
            </goals>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>
</project>
