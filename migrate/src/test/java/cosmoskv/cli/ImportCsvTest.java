package cosmoskv.cli;

import static org.assertj.core.api.Assertions.assertThat;

import cosmoskv.cli.Shell.Result;
import java.nio.file.Path;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** CSV as spreadsheets save it. In the tables below, a tilde ends a line. */
class ImportCsvTest {
  private Shell shell;

  @BeforeEach
  void migrate(@TempDir Path directory) {
    shell = Shell.sqlite(directory);
    shell.migrate(Samples.GOODS).succeeds();
  }

  private Result load(String csv, String options) {
    return shell.pipe(
        csv.replace('~', '\n'), "import --table goods -" + (options == null ? "" : " " + options));
  }

  private String stored() {
    return Samples.brief(shell.run("export --table goods").succeeds().out());
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "sku,fullName,price~007,Ann,1234.5~b,,-2~",
        "\uFEFFsku,fullName,price\r\n007,Ann,1234.5\r\nb,,-2",
        "sku,fullName,price\r007,Ann,1234.5\rb,,-2\r",
        "SKU;Full Name;PRICE~007;Ann;1.234,5~b;;-2~",
        "sep=;~sku;full_name;price~007;Ann;1234,5~b;;(2)~",
        "sep=:~sku:fullName:price~007:Ann:1'234.5~b::−2~",
        "sku\tfullName\tprice~007\tAnn\t1\u00A0234,5~b\t\t-2~",
        "price|sku|fullName~1,234.5|007|Ann~2-|b|~",
        "[Draft] Price list,,~\"Best\" goods~,,~sku,fullName,price~007,Ann,1234.5~,,~ ~b,,-2~,,~~",
        "Exported by,Bob~sku,of each~sku,fullName,price~007,Ann,\"1,234.5\"~b,,-2~",
        ",sku,fullName,price,,~,007,Ann,1234.5,,~,b,,-2~",
        "sku,fullName,price~007,Ann,1234.5,~b,,-2,~",
        "\"sku\",\"fullName\",\"price\"~\"007\",\"Ann\",\"1234.5\"~\"\",\"\",\"\"~\"b\",\"\",\"-2\"~",
        "sku, fullName, price~007, \"Ann\", 1234.5~b, , -2~",
        "sku,fullName,price\r\n007,Ann,1234.5\r\nb,,-2\r\n\u001A",
        "\uFEFF\"sku\",\"fullName\",\"price\"~007,Ann,1234.5~\uFEFF\"sku\",\"fullName\",\"price\"~b,,-2~",
        "sku,fullName,price~007,Ann,1234.5~sku,fullName,price~b,,-2~"
      })
  void layoutsGiveTheSameRows(String csv) {
    load(csv, null).succeeds().says("2 rows went in");

    assertThat(stored())
        .isEqualTo("{'sku':'007','fullName':'Ann','price':'1234.5'} {'sku':'b','price':'-2'}");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          sku,weight~a,1.234~b,0.5            |                     | 'weight':1.234}
          sku;weight~a;1.234                  | --decimal point     | 'weight':1.234}
          sku;weight~a;1.234                  | --decimal comma     | 'weight':1234.0}
          sku;stock~a;1.234~b;1.000.000       |                     | 'stock':1234}
          sku,weight~a,1.234~b,"0,5"          |                     | 'weight':1234.0}
          sku,weight~a,"1,234"~b,0.5          |                     | 'weight':1234.0}
          sku;weight~a;0,123                  |                     | 'weight':0.123}
          sku,stock~a,"12,34,567"             |                     | 'stock':1234567}
          sku,stock~a, 7.0                    |                     | 'stock':7}
          sku,weight~a,6.02E+23               |                     | 'weight':6.02E23}
          sku,stock~a,1.23456789012E+11       |                     | 'stock':123456789012}
          sku,stock~a,1.23457E+11             | --exponents         | 'stock':123457000000}
          sku,sold~a,TRUE                     |                     | 'sold':true}
          sku;sold~a;FALSCH                   |                     | 'sold':false}
          sku,day~a,1/2/2021~b,1/13/2021      |                     | 'day':'2021-01-02'}
          sku,day~a,1/2/2021~b,13/1/2021      |                     | 'day':'2021-02-01'}
          sku,day~a,01/02/2021                | --dates dmy         | 'day':'2021-02-01'}
          sku,day~a,01.02.2021                |                     | 'day':'2021-02-01'}
          sku,day~a,2021/2/1 00:00:00         |                     | 'day':'2021-02-01'}
          sku,day~a,"February 1, 2021"        |                     | 'day':'2021-02-01'}
          sku,day~a,01-FEB-2021               |                     | 'day':'2021-02-01'}
          sku,opens~a,12:05 AM                |                     | 'opens':'00:05'}
          sku,local~a,1/13/2021 1:05:09 PM    |                     | 'local':'2021-01-13T13:05:09'}
          sku,seen~a,2021-01-03 01:00:00+0100 |                     | 'seen':'2021-01-03T00:00:00.000000000Z'}
          sku,seen~a,2021-01-03 01:00         | --zone Europe/Paris | 'seen':'2021-01-03T00:00:00.000000000Z'}
          sku,seen~a,1609632000000            | --epoch millis      | 'seen':'2021-01-03T00:00:00.000000000Z'}
          sku,tags,doc~a,"[""x""]",1.50       |                     | 'tags':['x'],'doc':1.50}
          sku,fullName~a,""                   |                     | 'fullName':''}
          sku,fullName~a," x,~""y"" "         |                     | 'fullName':' x,\\n\\'y\\' '}
          sku,fullName~a,"NULL"               |                     | 'fullName':'NULL'}
          sku,fullName~a,'tis                 |                     | 'fullName':''tis'}
          sku,fullName~a,=1+1                 |                     | 'fullName':'=1+1'}
          sku,fullName~a,'=1                  | --apostrophes keep  | 'fullName':''=1'}
          No,Notes,Stock~a,x,1                | --rename no=sku --ignore notes | 'stock':1}
          ,sku,stock~0,a,1                    | --ignore=           | 'stock':1}
          """)
  void theColumnsTypeReadsTheText(String csv, String options, String values) {
    load(csv, options == null ? null : options.replace("--ignore=", "--ignore ")).succeeds();

    assertThat(stored()).startsWith("{'sku':'a'," + values);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          sku;weight~a;1.234                | line 2 | '1.234' can be read in two ways. Say which with --decimal
          sku,stock~a,1.000                 | line 2 | --decimal
          sku,price~a,1.234                 | line 2 | --decimal
          sku,photo~a,AAAA                  | line 2 | base32hex
          sku,doc~a,"[""x;'=1""]"           | line 2 | --apostrophes drop
          sku,fullName~FULLNAME,sku         | line 2 | repeats the header in another order
          sku,fullName~\uFEFFsku,fullName   | line 2 | repeats the header
          sku\tfullName~a\t"Big"            | line 2 | --quotes keep
          sku\tfullName~a\t"Big" one        | line 2 | --quotes keep
          sku\tfullName~a\t"~b\t"           | line 2 | --quotes keep
          sku;stock~a;1.000                 | line 2 | --decimal
          sku,stock~a,"1,234"               | line 2 | --decimal
          sku;price~a;1,234~b;1.5~c;1,5     | line 2 | --decimal
          sku,stock~a,"1,23,4"              | line 2 | expected a number
          sku,price~a,$5                    | line 2 | a currency
          sku,price~a,-                     | line 2 | expected decimal
          sku,stock~a,1.23457E+11           | line 2 | losing its digits
          sku;weight~a;1,23457E+11          | line 2 | losing its digits
          sku~4.00638E+12                   | line 2 | losing its digits
          sku,sold~a,maybe                  | line 2 | expected true or false
          sku,day~a,01/02/2021              | line 2 | --dates dmy
          sku,day~a,1/13/21                 | line 2 | century
          sku,day~a,44199                   | line 2 | got a number
          sku,day~a,30.02.2021              | line 2 | expected date
          sku,day~a,2021-01-03 09:30        | line 2 | expected date
          sku,local~a,2021-01-03T09:30Z     | line 2 | expected date_time
          sku,seen~a,2021-01-03 09:30       | line 2 | --zone
          sku,seen~a,44199.5                | line 2 | --epoch
          sku,tags~a,"x,y"                  | line 2 | expected a list in JSON
          sku,doc~a,1 2                     | line 2 | expected one JSON value
          sku,fullName~a,'=1                | line 2 | --apostrophes drop
          sku,stock~,1                      | line 2 | a value is required
          sku,fullName,stock~a,Smith, J,    | line 2 | the row has 4 cells, and the header has 3
          sku,fullName,stock~a,Smith        | line 2 | the row has 2 cells
          sku,,stock~a,x,1                  | line 2 | cell 2 has a value but no heading
          Title~sku,fullName~a,"Ann~b,Bob~  | line 3 | a quote is never closed
          sku,fullName~a,"Ann"x             | line 2 | not CSV
          sku,fullName~sku,fullName         | line 2 | repeats the header
          sku,stock,Stock~a,1,2             | line 1 | the header has it twice
          Title~sku,stock,colour~a,1,red    | line 2 | column 'colour': there is no such column
          a,1~sku,stock~b,2                 | line 1 | stands above the header on line 2
          a,1~b,2                           | line 1 | neither JSON objects nor CSV
          """)
  void whatIsAmbiguousOrBroken_isRefusedByName(String csv, String line, String fault) {
    load(csv, null).exits(1, line + ": ", fault);

    assertThat(stored()).isEmpty();
  }

  @Test
  void linesAreCountedThroughTitlesAndQuotedBreaks() {
    load("Goods~~sku,fullName,stock~a,\"x~y\",1~~b,z,many", null)
        .exits(1, "Skipped 1 line of text above the header on line 3", "line 7: ", "1 row went in");
  }

  @Test
  void aLateCellThatContradictsHowEarlierOnesWereRead_stopsIt() {
    String csv = "sku,weight~a,1.234~c,0.5~" + ",~".repeat(40_000) + "b,\"0,5\"";
    load(csv, null).exits(1, "line 40004", "may be wrong", "--replace", "--decimal");
    load(csv, "--decimal point").exits(1, "line 40004", "not written as the option says");

    load(csv.replace("c,0.5", ","), "--replace --decimal comma").succeeds();
    assertThat(stored()).startsWith("{'sku':'a','weight':1234.0} {'sku':'b','weight':0.5}");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "Total;;7;3,30",
        ";;;~Gesamtergebnis:;;7;1,65",
        "SUMME;2 Artikel;7;",
        "All goods;;7;3,3~;;;~",
        ";;;~Printed on Monday;;;"
      })
  void whatLooksLikeAFooter_isRefusedUntilTheUserSays(String footer) {
    String csv = "sku;fullName;stock;price~a;Ann;3;1,10~b;Bob;4;2,20~" + footer;

    load(csv, null).exits(1, "it looks like", "--footers drop", "2 rows went in");
    load(csv, "--footers drop").succeeds().says("Skipped line ", "0 rows went in");
    load(csv, "--footers keep").succeeds().says("1 row went in");
  }

  @Test
  void totalsShowWithoutAKey_orByTheirSumAlone() {
    load("sku,fullName,stock~a,Ann,1~,Total,1~b,Bob,2", "--footers drop")
        .succeeds()
        .says("Skipped line 3", "2 rows went in");
    load("sku,stock~c,1~d,2~e,4~All,7", null).exits(1, "line 5", "the sum of the rows above");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "sku,stock~a,1~b,2~c,3",
        "sku,stock~a,1~b,2~c,3~d,6~,~e,0",
        "sku,fullName,stock~a,Total,1~Total Recall,,2~c,,",
        "sku,stock~a,~,~b,"
      })
  void rowsThatOnlyResembleAFooter_goIn(String csv) {
    load(csv, null).succeeds();

    assertThat(stored().split("\\} ", -1))
        .hasSize(csv.replace("~,~", "~").split("~", -1).length - 1);
  }

  @Test
  void aFaultBehindARowThatAddsUp_leavesThatRowIn() {
    load("sku,stock~a,1~b,2~c,3~d,6~e,\"1", null).exits(1, "line 6", "4 rows went in");
  }

  @Test
  void quotesInTsv_areTextOrEncloseCells() {
    String tsv = "sku\tfullName~a\t\"x~b\ty\"";

    load(tsv, "--quotes keep").succeeds();
    assertThat(stored()).isEqualTo("{'sku':'a','fullName':'\\'x'} {'sku':'b','fullName':'y\\''}");
    load(tsv, "--quotes drop --replace").succeeds();
    assertThat(stored()).startsWith("{'sku':'a','fullName':'x\\nb\\ty'}");
    load("sku\tfullName~c\t\"Smith, J\"~d\t\"two~lines\"", null).succeeds().says("2 rows");
  }

  @Test
  void aTimeThatTheClocksRepeatOrSkip_needsItsOffset() {
    for (String time : new String[] {"2021-10-31 02:30", "2021-03-28 02:30"}) {
      load("sku,seen~a," + time, "--zone Europe/Paris").exits(1, "skip or repeat");
    }
  }

  @Test
  void anEmptyCell_isNullOrTheDefaultOrEmpty() {
    shell
        .migrate(
            """
            {'id': 'other', 'version': 1, 'tables': [{'name': 't', 'key': ['id'], 'columns': [
              {'name': 'id', 'type': 'integer'},
              {'name': 'text', 'type': 'string'},
              {'name': 'list', 'type': 'integer', 'multi': true},
              {'name': 'n', 'type': 'integer', 'default': 5},
              {'name': 'm', 'type': 'integer', 'nullable': true, 'default': 6}]}]}""")
        .succeeds();

    shell.pipe("id,text,list,n,m\n1,,,,", "import --table t -").succeeds();

    assertThat(shell.run("export --table t").lines())
        .containsExactly(Shell.json("{'id':1,'text':'','list':[],'n':5,'m':null}"));
  }

  @Test
  void aHeaderAloneOrNothing_isNoRows() {
    load("sku,stock~", null).succeeds().says("0 rows went in");
    load("", "--format csv").succeeds().says("0 rows went in");
  }
}
