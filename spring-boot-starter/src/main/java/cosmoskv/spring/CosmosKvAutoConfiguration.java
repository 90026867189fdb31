package cosmoskv.spring;

import cosmoskv.Database;
import cosmoskv.DatabaseOptions;
import cosmoskv.schema.Schema;
import org.springframework.beans.factory.config.BeanFactoryPostProcessor;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.context.properties.EnableConfigurationProperties;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Import;
import org.springframework.core.env.Environment;

/**
 * A {@link Database} on the application's {@link Schema} beans, and what goes with one. A {@code
 * Database} or {@link DatabaseOptions} bean of the application's takes the place of the one here.
 */
@AutoConfiguration
@EnableConfigurationProperties(CosmosKvProperties.class)
@Import({
  // First, as the conditions of the others look for its beans.
  DatabaseConfiguration.class,
  OutboxConfiguration.class,
  HealthConfiguration.Boot3.class,
  HealthConfiguration.Boot4.class,
  Jackson3Configuration.class,
  TelemetryConfiguration.class
})
@SuppressWarnings("exports") // Only Spring reads the annotations.
public final class CosmosKvAutoConfiguration {
  CosmosKvAutoConfiguration() {}

  /** Runs before any bean is made, lazy or not, so that no wrong database is migrated first. */
  @Bean
  static BeanFactoryPostProcessor cosmosKvSettingsCheck(Environment environment) {
    return beans -> Settings.check(environment);
  }
}
