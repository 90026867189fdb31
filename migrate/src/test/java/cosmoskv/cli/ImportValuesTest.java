package cosmoskv.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.hash.Hashing;
import cosmoskv.cli.Shell.Result;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Values that have several readings, and the options that settle them. In the tables below a tilde
 * ends a line, and an input that starts with a brace is JSON with single quotes.
 */
class ImportValuesTest {
  private static final String SCHEMA =
      Samples.GOODS.replace(
          "{'name': 'doc',",
          """
          {'name': 'month', 'type': 'year_month', 'nullable': true},
          {'name': 'wait', 'type': 'duration', 'nullable': true},
          {'name': 'size', 'type': 'enum', 'constants': ['S', 'NULL'], 'nullable': true},
          {'name': 'counts', 'type': 'integer', 'multi': true, 'nullable': true},
          {'name': 'blobs', 'type': 'bytes', 'multi': true, 'nullable': true},
          {'name': 'doc',""");

  private Shell shell;

  @BeforeEach
  void migrate(@TempDir Path directory) {
    shell = Shell.sqlite(directory);
    shell.migrate(SCHEMA).succeeds();
  }

  private Result load(String input, String options) {
    String text = input.replace('~', '\n');
    return shell.pipe(
        text.startsWith("{") ? Shell.json(text) : text,
        "import --table goods -",
        Stream.ofNullable(options)
            .flatMap(words -> Stream.of(words.split(" ", -1)))
            .map(word -> word.replace("''", ""))
            .toArray(String[]::new));
  }

  private String stored() {
    return Samples.brief(shell.run("export --table goods").succeeds().out());
  }

  @ParameterizedTest
  @ValueSource(strings = {"NULL", "null", "\\N", "\\\\N", "(null)", "[NULL]", "<null>"})
  void aDatabasesMarker_stopsEveryTypeOfColumn_untilItIsNamed(String marker) {
    String columns = "fullName,stock,price,sold,day,seen,photo,tags,wait,size";
    for (String column : columns.split(",", -1)) {
      load("sku," + column + "~a," + marker, null).exits(1, "--null '" + marker + "'", column);
    }
    load("sku," + columns + "~a" + ("," + marker).repeat(10), "--null " + marker).succeeds();
    assertThat(stored()).isEqualTo("{'sku':'a'}");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          sku,fullName~a,NULL                       | --null ''                  | 'fullName':'NULL'}
          sku,fullName~a,NA                         |                            | 'fullName':'NA'}
          sku,fullName,stock~a,NA,NA                | --null stock=NA            | 'fullName':'NA'}
          sku,fullName,stock,price~a,NA,1,-         | --null NA --null -         | 'stock':1}
          sku,fullName~a,"NULL"~b,NULL              | --null NULL                | 'fullName':'NULL'} {'sku':'b'}
          sku,fullName~a,NULL~b,\\N                 | --null \\N                 | 'fullName':'NULL'} {'sku':'b'}
          "sku","fullName"~"a","NA"~"b",NA          | --null NA                  | 'fullName':'NA'} {'sku':'b'}
          "sku","fullName","stock"~"a","NULL","1"   | --null NULL                | 'stock':1}
          sku,fullName,stock~a,,NULL                | --null NULL                | 'fullName':''}
          sku,fullName,stock,sold~a,,NULL,t         | --null NULL --null ''      | 'sold':true}
          sku,fullName,stock~a, NULL, NULL          | --null NULL                | 'fullName':' NULL'}
          {'sku':'a','fullName':'NA '}              | --null NA                  | 'fullName':'NA '}
          sku,day,month~a,3. Dez. 2021,Mrz 2021     |                            | 'day':'2021-12-03','month':'2021-03'}
          sku,local~a,3. März 2021 01:05:00 nachm.  |                            | 'local':'2021-03-03T13:05'}
          sku,size~a,"NULL"                         |                            | 'size':'NULL'}
          sku,doc,stock~a,null,1                    |                            | 'stock':1}
          sku\tfullName~a\tx\\ty\\\\n~b\t\\N        | --null \\N --backslashes drop | 'fullName':'x\\ty\\\\n'} {'sku':'b'}
          sku\tfullName~a\tC:\\temp                 |                            | 'fullName':'C:\\\\temp'}
          {'sku':'a','fullName':'NULL'}             |                            | 'fullName':'NULL'}
          {'sku':'a','fullName':'NA','stock':'NA','weight':-999,'sold':true} | --null NA --null -999 | 'sold':true}
          {'sku':'a','fullName':'','stock':''}      | --null ''                  | 'fullName':''}
          sku,photo~a,00112233445566778899AABBCCDDEEFF | --bytes hex             | 'photo':'008I4CQ4ALJ7F24PLATSPNFEVS'}
          sku,photo~a,0x616263                      | --bytes hex                | 'photo':'C5H66'}
          sku,photo~a,\\x616263                     |                            | 'photo':'C5H66'}
          sku,photo~a,C5H66                         |                            | 'photo':'C5H66'}
          sku,photo~a,YWJj                          | --bytes base64             | 'photo':'C5H66'}
          sku,photo~a,_-8                           | --bytes base64             | 'photo':'VVNG'}
          sku,photo~a,C5H66P35                      | --bytes base32hex          | 'photo':'C5H66P35'}
          {'sku':'a','photo':'616263','blobs':['YWJj']} | --bytes hex --bytes blobs=base64 | 'photo':'C5H66','blobs':['C5H66']}
          {'sku':'a','photo':'616263','_rid':'x'}   | --bytes hex                | 'photo':'C5H66'}
          sku;weight;price~a;47.376;19,99           | --decimal weight=point     | 'weight':47.376,'price':'19.99'}
          sku;weight;price~a;47.376;1,999           | --decimal comma --decimal weight=point | 'weight':47.376,'price':'1.999'}
          sku,day,local~a,1/2/2021,1/2/2021 9:00    | --dates dmy --dates local=mdy | 'day':'2021-02-01','local':'2021-01-02T09:00'}
          sku,day~a,12/31/90                        | --years-from 1950          | 'day':'1990-12-31'}
          sku,day~a,12/31/49~b,1/2/50               | --years-from 1950          | 'day':'2049-12-31'} {'sku':'b','day':'1950-01-02'}
          sku,day~a,2/29/00                         | --years-from 1950          | 'day':'2000-02-29'}
          sku,day~a,01.02.21                        | --years-from 1950          | 'day':'2021-02-01'}
          sku,day~a,21-02-01                        | --years-from 1950 --dates ymd | 'day':'2021-02-01'}
          sku,day~a,03-JAN-90                       | --years-from 1950          | 'day':'1990-01-03'}
          sku,day~a,21-Jan-15                       | --years-from 1950 --dates ymd | 'day':'2021-01-15'}
          sku,day~a,21-Jan-15                       | --years-from 1950 --dates mdy | 'day':'2015-01-21'}
          sku,day~a,21-Jan-15~b,31-Dec-90           | --years-from 1950          | 'day':'2015-01-21'} {'sku':'b','day':'1990-12-31'}
          sku,day~a,3 January 90                    | --years-from 1950          | 'day':'1990-01-03'}
          sku,day~a,"Jan 3, 90"                     | --years-from 1950          | 'day':'1990-01-03'}
          sku,month~a,Jan-90                        | --years-from 1950          | 'month':'1990-01'}
          sku,day,local~a,1/13/40,1/13/40 9:00 PM   | --years-from 1950 --years-from day=1900 | 'day':'1940-01-13','local':'2040-01-13T21:00'}
          {'sku':'a','day':'1/2/90'}                | --years-from 1950 --dates dmy | 'day':'1990-02-01'}
          {'sku':'a','stock':'9007199254740993','weight':'1.234','sold':'true','counts':['-1',2]} | | 'stock':9007199254740993,'weight':1.234,'sold':true,'counts':[-1,2]}
          {'sku':'a','weight':1.234,'price':'1.234'} | --decimal comma           | 'weight':1.234,'price':'1234'}
          {'sku':'a','price':'1.234','wait':'1 day'} |                           | 'price':'1.234','wait':'86400'}
          {'sku':'a','seen':'1609632000'}           | --epoch seconds            | 'seen':'2021-01-03T00:00:00.000000000Z'}
          {'sku':'a','seen':'1.609632E9'}           | --epoch seconds            | 'seen':'2021-01-03T00:00:00.000000000Z'}
          {'sku':'a','seen':'2021-01-03 00:00:00 UTC'} |                         | 'seen':'2021-01-03T00:00:00.000000000Z'}
          {'sku':'a','tags':'{x,y}','counts':'[1,2]','blobs':'{616263}'} | --bytes hex | 'tags':['x','y'],'counts':[1,2],'blobs':['C5H66']}
          sku,tags~a,"{ a b , ""c"" }"              |                            | 'tags':['a b','c']}
          sku,wait~a,"-1 day, 23:00:00"             |                            | 'wait':'-3600'}
          """)
  void theOptionOrTheColumnSettlesIt(String input, String options, String values) {
    load(input, options).succeeds();

    assertThat(stored()).isEqualTo("{'sku':'a'," + values);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          sku~NULL                                  |                   | --null 'NULL'
          sku,day~a,21-Jan-15                       | --years-from 1950 | --dates dmy
          sku~NULL                                  | --null NULL       | a value is required
          "sku","fullName"~"a","NULL"               |                   | --null 'NULL'
          sku,fullName~"a","\\N"                    |                   | --null '\\N'
          sku,stock~a,"NULL"                        |                   | --null 'NULL'
          sku,stock~a,NA                            |                   | --null 'NA'
          sku,fullName,stock~a,NULL,NA              | --null NA         | --null 'NULL'
          sku\tfullName~a\tx\\ny                    | --null \\N        | --backslashes drop
          {'sku':'a','stock':'N/A'}                 |                   | --null 'N/A'
          {'sku':'a','stock':''}                    |                   | --null ''
          sku,photo~a,00112233445566778899AABBCCDDEEFF |                | --bytes hex
          sku,photo~a,AAAAAQAAAAIAAAAD              |                   | --bytes hex
          sku,photo~a,YWJj                          |                   | --bytes hex
          sku,photo~a,YWJj                          | --bytes hex       | expected bytes in hex
          sku,blobs~a,"[""00112233""]"              |                   | --bytes hex
          {'sku':'a','photo':'00112233'}            |                   | --bytes hex
          sku;price;weight~a;19,99;47.376           |                   | '47.376' can be read in two ways
          sku;price;weight~a;19,99;47.376           | --decimal point   | --decimal COLUMN=MARK
          sku,day,local~a,13/1/2021,1/2/2021 9:00   |                   | --dates dmy
          {'sku':'a','price':'1,234'}               |                   | --decimal
          {'sku':'a','stock':'1.000'}               |                   | --decimal
          {'sku':'a','stock':'1.23457E+11'}         |                   | --exponents
          {'sku':'a','tags':'x,y'}                  |                   | expected a list
          {'sku':'a','stock':'1.5'}                 |                   | not whole
          sku,day~a,12/31/90                        |                   | --years-from 1950
          sku,day~a,3 Jan 90                        |                   | --years-from 1950
          sku,seen~a,31.12.90 09:00 UTC             |                   | --years-from 1950
          {'sku':'a','day':'90-12-31'}              |                   | --years-from 1950
          sku,day~a,13/01/21                        | --years-from 1950 | --dates dmy, mdy or ymd
          sku,day~a,2/29/00                         | --years-from 1900 | expected date
          sku,wait~a,1 mon 2 days                   |                   | no fixed length
          sku,wait~a,1:30                           |                   | expected a number
          sku,seen~a,infinity                       |                   | expected instant
          sku,tags~a,"{a,NULL}"                     |                   | a list cannot hold
          sku,tags~a,"{{a},{b}}"                    |                   | one dimension
          sku,tags~a,"{a,b"                         |                   | one dimension
          sku,counts~a,{x}                          |                   | expected a number
          """)
  void whatHasTwoReadingsOrNone_stopsIt(String input, String options, String fault) {
    load(input, options).exits(1, fault, "0 rows went in");
  }

  @Test
  void theOptionsServeAContainerToo(@TempDir Path directory) {
    try (Shell cosmos = Shell.cosmos(directory)) {
      ImportContainerTest.create(cosmos, "/id");
      cosmos.simulator.loadItems(
          "old",
          "things",
          Shell.json(
              "[{'id':'a','fullName':'NA','stock':'12','price':'1,234','day':'1/2/90','photo':'616263'}]"));
      shell.variables.put("COSMOS_SOURCE_CONNECTION_STRING", cosmos.simulator.connectionString());
      String command =
          "import --table goods --from-database old --from-container things --rename id=sku";

      shell.run(command).exits(1, "column 'price'", "--decimal");
      shell
          .run(command + " --null NA --decimal comma --dates dmy --years-from 1950 --bytes hex")
          .succeeds();
    }
    assertThat(stored())
        .isEqualTo("{'sku':'a','stock':12,'price':'1.234','day':'1990-02-01','photo':'C5H66'}");
  }

  @Test
  void aLateMarkerWithoutQuotes_showsThatQuotedOnesWereText() {
    String csv = "\"sku\",\"fullName\"~\"a\",\"NA\"~" + ",~".repeat(40_000) + "\"b\",NA";

    load(csv, "--null NA").exits(1, "line 40003", "were read as null", "--replace");
  }

  @Test
  void aMarkerAmongAmounts_doesNotHideTheirSum() {
    load("sku,price~a,1~b,NULL~c,2~d,4~All,7", "--null NULL").exits(1, "the sum of the rows above");
  }

  @ParameterizedTest
  @ValueSource(strings = {"jsonl", "csv"})
  void anExportComesBack_andSaysWhenItsBytesNeedTheOption(String format) {
    load("sku,fullName,photo,size~NULL,\\N,C5H66,NULL", "--null ''").succeeds();
    load("sku,photo~hash," + Hashing.sha256().hashInt(1), "--bytes hex").succeeds();
    String plain = shell.run("export --table goods --format " + format).succeeds().out();
    shell.pipe(plain, "import --table goods -").succeeds().says("2 rows skipped as unchanged");

    load("sku,photo~b," + "ab".repeat(32), "--bytes hex").succeeds();
    String all =
        shell.run("export --table goods --format " + format).says("--bytes base32hex").out();
    shell.pipe(all, "import --table goods -").exits(1, "--bytes", "export wrote, base32hex");
    shell.pipe(all, "import --table goods --bytes base32hex -").succeeds().says("3 rows skipped");
  }
}
