"""The shop's two pages."""

from django.http import HttpRequest, HttpResponse, JsonResponse
from django.template import engines
from django.urls import path

from . import rules
from .models import Order

ROWS = "{% for o in orders %}<tr><td>{{ o.label }}</td><td>{{ o.cents|floatformat:2 }}</td></tr>{% endfor %}"


def order_list(request: HttpRequest) -> HttpResponse:
    orders = Order.objects.select_related("customer")
    return HttpResponse(engines["django"].from_string(ROWS).render({"orders": orders}))


def entry(order: Order) -> dict[str, int]:
    tax = int(order.cents * rules.tax_rate())
    check = rules.checksum(order.pk)
    return {"tax": tax, "check": check, "blocked": rules.is_blocked(order.pk)}


def ledger(request: HttpRequest) -> HttpResponse:
    return JsonResponse({"entries": [entry(order) for order in Order.objects.all()]})


urlpatterns = [path("orders/", order_list), path("ledger/", ledger)]
