<?xml version="1.0" encoding="UTF-8"?>
<!-- Names the Neo4j server that the tests run. It is GPL, and no part of what Volks ships. -->
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <groupId>volks</groupId>
  <artifactId>neo4j-test-server</artifactId>
  <version>1</version>
  <packaging>pom</packaging>
  <dependencies>
    <dependency>
      <groupId>org.neo4j</groupId>
      <artifactId>neo4j</artifactId>
      <!-- Before you raise this, turn off BoltConnector.enable_discovery in Server.java, if the release has it. -->
      <version>5.26.30</version>
    </dependency>
  </dependencies>
</project>
