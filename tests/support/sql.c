#include "tests/support/sql.h"

#include "tests/support/runner.h"

#include <libpq-fe.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static char *print_rows(const PGresult *result)
{
    struct bytes rows;
    FILE *sink = open_memstream(&rows.data, &rows.size);
    for (int row = 0; row < PQntuples(result); row++)
        for (int column = 0; column < PQnfields(result); column++)
            fprintf(sink, "%s%s", column ? "|" : row ? "\n" : "", PQgetvalue(result, row, column));
    fclose(sink);
    return keep(rows.data);
}

static PGconn *connect_to(const struct server *server)
{
    PGconn *connection =
        PQsetdbLogin(NULL, NULL, "-c search_path=saveslot", NULL, server->database, NULL, NULL);
    require(PQstatus(connection) == CONNECTION_OK, "%s", PQerrorMessage(connection));
    return connection;
}

static char *execute(PGconn *connection, const char *statements)
{
    PGresult *result = PQexec(connection, statements);
    ExecStatusType status = PQresultStatus(result);
    require(status == PGRES_TUPLES_OK || status == PGRES_COMMAND_OK, "%s\n%s", statements,
            PQerrorMessage(connection));
    char *rows = print_rows(result);
    PQclear(result);
    return rows;
}

char *sql(const struct server *server, const char *statements)
{
    PGconn *connection = connect_to(server);
    char *rows = execute(connection, statements);
    PQfinish(connection);
    return rows;
}

struct pg_conn *sql_hold(const struct server *server, const char *statements)
{
    PGconn *connection = connect_to(server);
    execute(connection, textf("BEGIN; %s", statements));
    return connection;
}

void sql_release(struct pg_conn *held)
{
    execute(held, "ROLLBACK");
    PQfinish(held);
}

long long sql_number(const struct server *server, const char *query)
{
    const char *rows = sql(server, query);
    char *end;
    long long number = strtoll(rows, &end, 10);
    require(end != rows && !*end, "%s gave \"%s\", not a number", query, rows);
    return number;
}

char *database_create(void)
{
    const char *name = textf("test_%s", unique_name());
    sql(shared_server(), textf("CREATE DATABASE %s", name));
    return textf("postgresql://saveslot@/%s%s", name, strchr(shared_server()->database, '?'));
}

char *database_copy(const struct server *server)
{
    char *copy = database_create();
    struct outcome dump = expect_exit(run("pg_dump", server->database), 0);
    expect_exit(run_command(.argv = {"psql", "-X1", "-vON_ERROR_STOP=1", copy}, .input = dump.out),
                0);
    return copy;
}
