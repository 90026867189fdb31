package cosmoskv.cli;

import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import cosmoskv.cli.Shell.Result;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * Files that PostgreSQL 15 saved by parts.sql, and that LibreOffice 7.4 saved from sheet.fods under
 * the locales en-US and de-DE.
 */
class SavedFilesTest {
  private static final String SCHEMA =
      """
      {'id': 'saved', 'version': 1, 'tables': [
        {'name': 'parts', 'key': ['id'], 'columns': [{'name': 'id', 'type': 'integer'},
          {'name': 'name', 'type': 'string'?}, {'name': 'qty', 'type': 'integer'?},
          {'name': 'weight', 'type': 'number'?}, {'name': 'sold', 'type': 'boolean'?},
          {'name': 'doc', 'type': 'json'?}, {'name': 'price', 'type': 'decimal'?},
          {'name': 'big', 'type': 'big_integer'?}, {'name': 'seen', 'type': 'instant'?},
          {'name': 'day', 'type': 'date'?}, {'name': 'opens', 'type': 'time'?},
          {'name': 'local', 'type': 'date_time'?}, {'name': 'zoned', 'type': 'offset_date_time'?},
          {'name': 'wait', 'type': 'duration'?}, {'name': 'ref', 'type': 'uuid'?},
          {'name': 'photo', 'type': 'bytes'?},
          {'name': 'size', 'type': 'enum', 'constants': ['SMALL', 'LARGE']?},
          {'name': 'tags', 'type': 'string'*}, {'name': 'counts', 'type': 'integer'*},
          {'name': 'flags', 'type': 'boolean'*}, {'name': 'rates', 'type': 'decimal'*},
          {'name': 'days', 'type': 'date'*}, {'name': 'moments', 'type': 'instant'*},
          {'name': 'waits', 'type': 'duration'*}, {'name': 'blobs', 'type': 'bytes'*},
          {'name': 'docs', 'type': 'json'*}]},
        {'name': 'sheet', 'key': ['sku'], 'columns': [{'name': 'sku', 'type': 'string'},
          {'name': 'fullName', 'type': 'string'?}, {'name': 'stock', 'type': 'integer'?},
          {'name': 'weight', 'type': 'number'?}, {'name': 'price', 'type': 'decimal'?},
          {'name': 'sold', 'type': 'boolean'?}, {'name': 'day', 'type': 'date'?},
          {'name': 'opens', 'type': 'time'?}, {'name': 'local', 'type': 'date_time'?},
          {'name': 'wait', 'type': 'duration'?}]}]}"""
          .replace("*", ", 'multi': true?")
          .replace("?", ", 'nullable': true");

  private Shell shell;

  @BeforeEach
  void migrate(@TempDir Path directory) {
    shell = Shell.sqlite(directory);
    shell.migrate(SCHEMA).succeeds();
  }

  private Result load(String file, String options) throws IOException {
    try (InputStream in = requireNonNull(getClass().getResourceAsStream(file))) {
      return shell.pipe(in.readAllBytes(), "import - --table " + options);
    }
  }

  private String row(String table, String key) {
    return Samples.brief(shell.run("get --table " + table + " " + key).succeeds().out());
  }

  @ParameterizedTest
  @CsvSource({
    "parts-utc.csv, parts, 10:00Z",
    "parts-amsterdam.csv, parts, 12:00+02:00",
    "parts-quoted.csv, parts --null NULL, 12:00+02:00",
    "parts-text.tsv, parts --null \\N --backslashes drop --quotes keep, 12:00+02:00"
  })
  void aTableOfPostgres(String file, String options, String zoned) throws IOException {
    load(file, options).succeeds().says("4 rows went in");

    assertThat(row("parts", "1"))
        .isEqualTo(
            """
            {'id':1,'name':'Bolt, \\'M8\\'','qty':9007199254740993,'weight':1.234,'sold':true,\
            'doc':{'a':[1,2.50]},'price':'19.990','big':'123456789012345678901234567890',\
            'seen':'2021-01-03T09:30:00.250000000Z','day':'2021-01-03','opens':'09:30',\
            'local':'2021-01-03T09:30:05','zoned':'2021-07-01T%s','wait':'93784.5',\
            'ref':'0e4a6c52-5c1e-4d0b-9d53-2f6f1f0f8a11','photo':'03VG','size':'SMALL',\
            'tags':['x','a b','c,d','say \\'hi\\'','back\\\\slash','NULL','','{}'],'counts':[1,-2],\
            'flags':[true,false],'rates':['1.500','2'],'days':['2021-01-03'],\
            'moments':['2021-01-03T09:30:00.000000000Z'],'waits':['86400','1'],\
            'blobs':['03VG',''],'docs':[{'a':1},'s',2]}"""
                .formatted(zoned));
    assertThat(row("parts", "2"))
        .contains(
            "'name':'','qty':-5,'weight':1.5E-7,'sold':false,'doc':'text','price':'-0.500'",
            "'seen':'1890-01-01T00:00:00.000000000Z'",
            "'opens':'23:59:59.999999','local':'0001-01-01T00:00'",
            "'wait':'-79200'",
            "'photo':'','size':'LARGE','tags':[],'counts':[]");
    assertThat(row("parts", "3")).isEqualTo("{'id':3}");
    assertThat(row("parts", "4"))
        .contains(
            "'name':'two\\nlines é','qty':0,'weight':1.0E20",
            "'price':'1000.000'",
            "'wait':'360000','photo':'RQMRTRO','tags':['a','b'],'counts':[7]",
            "'waits':['-0.000001','259200']");
    for (String far :
        new String[] {
          "day=-0043-03-15",
          "day=+12021-01-03",
          "seen=+12021-01-03T00:00:00Z",
          "local=-0043-03-15T12:00",
          "zoned=-0043-03-15T12:00Z"
        }) {
      assertThat(shell.run("export --table parts --where " + far).lines()).as(far).hasSize(1);
    }
  }

  @Test
  void postgresMarkersAndEscapes_areAskedAbout() throws IOException {
    load("parts-quoted.csv", "parts").exits(1, "--null 'NULL'");
    load("parts-text.tsv", "parts --null \\N --quotes keep").exits(1, "--backslashes drop");
  }

  @ParameterizedTest
  @CsvSource({"sheet-en.csv, point", "sheet-de.csv, comma"})
  void aSheetOfLibreOffice(String file, String mark) throws IOException {
    load(file, "sheet").exits(1, "column 'stock'", "--decimal");
    load(file, "sheet --decimal " + mark).exits(1, "column 'day'", "--years-from");
    load(file, "sheet --years-from 1950 --decimal " + mark).succeeds();

    assertThat(Samples.brief(shell.run("export --table sheet").out()))
        .isEqualTo(
            """
            {'sku':'007','fullName':'Müller, Jörg','stock':1200,'weight':47.376,'price':'1234.50',\
            'sold':true,'day':'1990-12-31','opens':'09:30','local':'2021-01-13T13:05','wait':'5400'} \
            {'sku':'b','fullName':'5\\' nail; zinc','stock':3,'weight':0.5,'price':'19.99',\
            'sold':false,'day':'2021-02-01','opens':'17:05:09','local':'1999-02-01T00:30','wait':'129605'} \
            {'sku':'c','stock':-4,'price':'-0.25','day':'2049-03-04'}""");
  }
}
